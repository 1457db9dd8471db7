"""Rows that are no entity are held out, and real entities are not."""

import numpy as np
import pandas as pd
import pytest

import eigenrank
from eigenrank.methods.summaries import subtotal_rows, summary_rows

from helpers import by_entity, evaluate, findings, spec_for, suppliers
from real_tables import DEVELOPMENT, HELD_OUT, table

COUNTRIES = [
    "France",
    "Kenya",
    "South Africa",
    "Central African Republic",
    "American Samoa",
    "Korea, Rep.",
    "Peru",
]


def held_out(*names):
    frame = suppliers(len(names)).assign(supplier=names)
    return set(findings(evaluate(frame), "total_row")["entity"])


@pytest.mark.parametrize(
    "name",
    [
        "World",
        "EU27_2020",
        "High income",
        "Median",
        "National average",
        "Mittelwert",
        "全国",
        "Moyenne",
        "All",
        "(All)",
    ],
)
def test_a_summary_is_known_by_its_name(name):
    assert held_out("Acme", "Borg", "Cox", "Dorn", name) == {name}


def test_a_name_that_begins_with_all_is_an_entitys():
    assert held_out("Acme", "All Saints", "ALL", "Allied", "Nationwide") == set()


def test_groups_of_countries_are_summaries_only_among_countries():
    groups = ["South Asia", "North America", "Small states"]
    assert held_out(*COUNTRIES, *groups) == set(groups)
    assert held_out("France", "Kenya", "Peru", "Chad", "South.Africa", "S. Africa") == set()
    assert held_out("FRA", "KEN", "ZAF", "XKX", "WLD", "SSF") == {"WLD", "SSF"}
    assert held_out("Europe", "South Asia", "North America", "Pacific", "EA19") == set()


def test_max_is_a_person_unless_min_is_there_too():
    assert held_out("Anna", "Ben", "Cleo", "Max") == set()
    assert held_out("Anna", "Ben", "Cleo", "Max", "Min") == {"Max", "Min"}


@pytest.mark.parametrize("ways", [["sum"] * 4, ["mean"] * 4, ["sum", "sum", "mean", "max"]])
def test_a_row_that_equals_the_sum_or_mean_of_the_others_is_held_out_until_accepted(ways):
    frame = suppliers().round(2)
    frame.loc[40] = ["Group", *frame.agg(dict(zip("abcd", ways, strict=True))).round(2)]
    result = evaluate(frame)
    assert result.ranking.query("status == 'excluded'")["entity"].tolist() == ["Group"]
    assert findings(result, "total_row")["severity"].tolist() == ["warning"]
    assert findings(evaluate(frame, accept=[{"entity": "Group", "reason": "real"}]), "total_row").empty


def test_no_real_or_evenly_spread_entity_is_taken_for_a_sum_or_mean():
    tables = [table(name)[0].drop(columns="entity").to_numpy() for name in DEVELOPMENT | HELD_OUT]
    assert not any(
        summary_rows(each).any() or subtotal_rows(each[:500]).any()
        for each in [*tables, np.outer(np.arange(1001.0), [1, 2, 3, 4])]
    )


@pytest.mark.costly_cases
@pytest.mark.parametrize("name", ["Total", "Máximo", "Citywide", "All depots"])
def test_a_name_that_an_entity_could_have_is_a_question_and_either_answer_holds(name):
    frame = suppliers().replace({"S07": name})
    (question,) = eigenrank.check(frame, spec_for(frame)).questions
    assert question.text == f'Is "{name}" a summary of other rows?'
    for answer in question.answers:
        spec = eigenrank.check(frame, spec_for(frame), answer=lambda _, answer=answer: answer).spec
        status = by_entity(eigenrank.evaluate(frame, spec), "status")[name]
        assert status == ("excluded" if answer.key == ("summaries",) else "ranked")


def test_such_a_name_with_the_sum_of_one_column_needs_no_question_and_the_run_verifies(project):
    frame = suppliers().round(1)
    frame.loc[40] = ["Total", frame["a"].sum(), 99.0, 103.0, 101.5]
    project.create(frame).evaluate()
    assert project.values("SELECT entity FROM ranking WHERE status = 'excluded'") == ["Total"]
    assert "is reproduced" in project.run("verify", "--direct")


def test_a_part_of_such_a_name_is_asked_about_only_if_its_values_lie_in_the_middle():
    frame = suppliers().replace({"S07": "Brightwash Total"})
    frame.loc[7, list("abcd")] = [110, 92, 108, 95]
    assert eigenrank.check(frame, spec_for(frame)).is_ready
    frame.loc[7, list("abcd")] = frame[list("abcd")].mean() + 1
    assert [each.kind for each in eigenrank.check(frame, spec_for(frame)).questions] == ["summary"]


@pytest.mark.parametrize(("key", "kinds"), [("ZZ.WORLD", []), ("S07", ["summary"])])
def test_a_summarys_label_is_a_question_if_it_has_an_id_like_the_others(key, kinds):
    frame = suppliers().assign(name=lambda rows: "Firm " + rows["supplier"])
    frame.loc[7, ["supplier", "name"]] = key, "World"
    checked = eigenrank.check(frame, spec_for(frame, entity={"id": "supplier", "label": "name"}))
    assert [each.kind for each in checked.questions] == kinds


@pytest.mark.parametrize("order", [1, -1])
def test_the_subtotals_of_a_pivot_table_are_held_out(order):
    frame = suppliers(12).round(1).set_index("supplier")
    parts = [(name, frame[rows]) for name, rows in (("East", slice(5)), ("West", slice(5, None)))]
    pivot = pd.concat(each for name, part in parts for each in (part.sum().to_frame(name).T, part))[::order]
    assert set(findings(evaluate(pivot.rename_axis("supplier").reset_index()), "total_row")["entity"]) == {
        "East",
        "West",
    }


def test_a_scorecards_weights_and_targets_are_no_suppliers():
    assert held_out("Acme", "Borg", "Cox", "Weight", "Target") == {"Weight", "Target"}
    assert held_out("Acme", "Borg", "Cox", "Target") == set()
