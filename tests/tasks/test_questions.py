"""Whole columns that shift, slips in single rows, and the spec's entries that answer such questions."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import eigenrank
from eigenrank.tasks import load_spec

from helpers import NO_REFITS, by_entity, evaluate, findings, quarters, spec_for, suppliers


def years(count=6, n=30):
    """The same suppliers in each year, whose values move by a few percent."""
    noise = np.random.default_rng(1).lognormal(0, 0.02, (count, n, 4))
    base = suppliers(n, noise=2).set_index("supplier")
    return pd.concat(
        (base * each).round(2).assign(quarter=2015 + k) for k, each in enumerate(noise)
    ).reset_index()


def changed(frame, periods, **columns):
    return frame.assign(
        **{
            name: frame.eval(each).where(frame["quarter"].isin(periods), frame[name])
            for name, each in columns.items()
        }
    )


def questions(frame, periods=None, **settings):
    return eigenrank.check(frame, spec_for(frame, **NO_REFITS, **settings), periods).questions


def values_of(frame, spec):
    return eigenrank.evaluate(frame, spec).contributions[["period", "entity", "indicator", "value"]]


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    ("periods", "columns"),
    [
        ([2017], {"b": "b / 10000"}),
        ([2015], {"b": "b / 100"}),
        ([2020], {"b": "b * 10", "d": "d / 100"}),
        ([2018, 2019, 2020], {"b": "b * 100"}),
        ([2015], {"a": "c", "c": "a"}),
        ([2016, 2019], {"a": "b", "b": "c", "c": "a"}),
        ([2017], {"a": "c", "c": "a", "d": "d * 100"}),
    ],
)
def test_a_column_that_shifts_stops_those_periods_and_the_likelier_answer_mends_it(periods, columns):
    frame = changed(years(), periods, **columns)
    spec = spec_for(frame, **NO_REFITS)
    assert sorted({int(each.period) for each in questions(frame)}) == periods
    assert_frame_equal(
        values_of(frame, eigenrank.check(frame, spec, yes=True).spec), values_of(years(), spec)
    )


@pytest.mark.slow
def test_a_change_of_unit_long_ago_does_not_stop_a_period_that_is_run_alone():
    frame = years(56, n=8).assign(quarter=lambda rows: rows["quarter"] - 50)
    assert not questions(changed(frame, range(1994, 2021), b="b * 100"), "2020")
    assert [each.kind for each in questions(changed(frame, [2020], b="b * 100"), "2020")] == ["unit"]


def test_a_period_that_is_run_alone_is_held_against_all_the_others():
    frame = changed(years(12), range(2022, 2027), b="b * 100")
    assert [each.kind for each in questions(frame, "2026")] == ["unit"]


@pytest.mark.costly_cases
@pytest.mark.parametrize("entry", [{"indicator": "b", "period": 2018}, {"indicator": "b"}, {"period": 2018}])
def test_a_lasting_change_that_is_accepted_is_not_asked_about_again(entry):
    assert not questions(
        changed(years(), [2018, 2019, 2020], b="b * 100"), accept=[entry | {"reason": "real"}]
    )


@pytest.mark.costly_cases
@pytest.mark.parametrize("odd", [2015, 2016])
@pytest.mark.parametrize("scale", [{"points": {70: 0, 130: 100}}, {"goalposts": [0, 150]}])
def test_of_two_periods_the_one_that_does_not_fit_the_specs_numbers_has_changed_its_unit(odd, scale):
    frame = changed(years(2), [odd], b="b / 100")
    (question,) = questions(frame, indicators={"b": {"direction": "positive", **scale}})
    assert (question.period, question.answers[0].entries[0]["times"]) == (str(odd), 100)


def test_an_answer_keeps_the_keys_that_no_stored_spec_has():
    frame = changed(years(3), [2016], b="b * 100").assign(mail="a@example.com")
    written = spec_for(frame, **NO_REFITS, entity={"id": "supplier", "contact": "mail"}, notify="URLS")
    checked = eigenrank.check(frame, load_spec(written), yes=True)
    assert checked.answers
    assert (checked.spec.entity.contact, checked.spec.notify.url_env) == ("mail", "URLS")


def test_accepting_a_column_accepts_no_typo_in_it():
    frame = years()
    frame.loc[95, "b"] = round(frame.loc[95, "b"] * 100)
    assert [each.kind for each in questions(frame, accept=[{"indicator": "b", "reason": "real"}])] == ["typo"]


def test_a_shock_that_triples_everyones_value_is_no_question():
    shock = np.random.default_rng(2).uniform(1.8, 4.5, 180)
    assert not questions(changed(years().assign(shock=shock), [2020], b="b * shock"))


def test_a_typo_that_would_fail_a_gate_is_asked_about():
    frame = years()
    frame.loc[95, "b"] = round(frame.loc[95, "b"] / 100, 4)
    gate = {"b": {"direction": "positive", "gate": {"min": 50}}}
    assert [each.entities for each in questions(frame, indicators=gate)] == [{"S05": "S05"}]


def test_a_striking_value_is_asked_about_though_the_entity_has_doubled_since_its_other_periods():
    frame = years()
    frame.loc[frame["supplier"] == "S05", "b"] = [50, 52, 49, 1010, 51, 50]
    (question,) = questions(frame)
    assert question.answers[0].entries[0]["value"] == 101


def test_a_column_that_is_corrected_by_the_wrong_factor_is_not_offered_a_second_correction():
    wrong = {"indicator": "b", "period": 2017, "times": 100, "reason": "in hundreds"}
    (question,) = questions(changed(years(), [2017], b="b / 10000"), corrections=[wrong])
    assert not question.answers[0].entries
    assert "Change or remove that entry" in question.answers[0].lines


def months():
    return years(12).drop(columns="quarter")


@pytest.mark.parametrize(("way", "slip"), [("sum", 100), ("mean", 100), ("sum", 10), ("mean", 0.01)])
def test_a_slip_in_one_of_twelve_rows_is_mended_by_the_likelier_answer(way, slip):
    frame, spec = months(), spec_for(months(), aggregate=way, **NO_REFITS)
    frame.loc[95, "b"] *= slip
    assert_frame_equal(
        values_of(frame, eigenrank.check(frame, spec, yes=True).spec), values_of(months(), spec)
    )


def test_neither_a_season_nor_orders_of_every_size_are_slips():
    frame = months()
    frame.loc[330:, "b"] *= 10
    frame["c"] = np.random.default_rng(0).lognormal(5, 2, len(frame)).round(2)
    assert not questions(frame, aggregate="sum")


CORRECTION = {"entity": "S05", "indicator": "a", "period": "2024Q2", "value": 97, "reason": "appeal upheld"}


def test_a_correction_gives_what_the_corrected_source_gives_and_passes_its_range():
    frame, right = quarters("2024Q1", "2024Q2", "2024Q3"), quarters("2024Q1", "2024Q2", "2024Q3")
    frame.loc[[45, 85], "a"], right.loc[[45, 85], "a"] = (970, np.nan), (97, np.nan)
    settings = {"indicators": {"a": {"direction": "positive", "range": [0, 200]}}, "missing": "previous"}
    corrected = evaluate(frame, **settings, corrections=[CORRECTION])
    assert_frame_equal(
        *(each.ranking.drop(columns="run_id") for each in (corrected, evaluate(right, **settings)))
    )
    assert (
        findings(corrected, "corrected")["message"].item()
        == "S05: a is corrected from 970 to 97: appeal upheld"
    )


def test_a_correction_can_say_that_there_is_no_value():
    result = evaluate(quarters("2024Q2"), corrections=[CORRECTION | {"value": "missing"}])
    assert by_entity(result, "status")["S05"] == "incomplete"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"accept": [CORRECTION]}, "(?s)which has no such value: its a is .* move the entry to corrections"),
        ({"accept": [CORRECTION | {"period": None}]}, "move the entry to corrections"),
        ({"exclude": {"s05": "closed"}}, 'Did you mean "S05"'),
        ({"summaries": ["S5"]}, 'Did you mean "S05"'),
        ({"corrections": [CORRECTION | {"period": 2024}]}, "2024 is not one of the source's periods"),
        ({"corrections": [CORRECTION | {"period": None}]}, "say which period"),
        ({"corrections": [CORRECTION | {"indicator": "aa"}]}, "is not an indicator"),
        ({"corrections": [CORRECTION, CORRECTION | {"value": 96}]}, "corrected twice"),
        ({"corrections": [CORRECTION | {"value": None}]}, "Give an entity and its value"),
        ({"corrections": [CORRECTION], "group": "region"}, "Give its id, or its group"),
    ],
)
def test_an_entry_that_looks_mistyped_is_refused(settings, message):
    frame = quarters("2024Q1", "2024Q2").assign(region="north")
    frame = pd.concat([frame, frame.assign(region="south")]) if "group" in settings else frame
    with pytest.raises(eigenrank.EigenrankError, match=message):
        evaluate(frame, **settings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"exclude": {"S77": "closed"}}, '"S77" is listed under exclude but is nowhere'),
        (
            {"corrections": [CORRECTION | {"period": "2023Q2"}]},
            "is for 2023-Q2, which the source does not have",
        ),
        ({"corrections": [CORRECTION | {"entity": "S39"}]}, "for 2024-Q2, in which it has no row"),
        ({"accept": [{"value": -999, "reason": "real"}]}, "the value -999, which no entity has"),
    ],
)
def test_any_other_entry_that_matches_nothing_is_a_warning(settings, message):
    found = evaluate(quarters("2024Q1", "2024Q2")[:-1], **settings).findings.query("severity == 'warning'")
    assert found["message"].str.contains(message).any()
