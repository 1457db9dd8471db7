"""Made-up sources in `tests/cases` on which a rule that guesses goes wrong, each with its right answer."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import eigenrank
from eigenrank.tasks import load_spec

from helpers import ROOT, by_entity, findings

CASES = ROOT / "tests" / "cases"


def checked(name, **options):
    """The case's spec is handed over as an object, so that no answer is written into its file."""
    return eigenrank.check(load_spec(CASES / f"{name}.yaml"), **options)


def result(name, spec=None, periods=None):
    spec = spec or load_spec(CASES / f"{name}.yaml")
    return eigenrank.evaluate(pd.read_csv(spec.source.path), spec, periods)


def value_of(evaluation, entity, indicator):
    return evaluation.contributions.query("entity == @entity and indicator == @indicator")["value"].item()


def test_four_shipments_that_were_98_days_late_count():
    late = result("late_98_days")
    assert (
        value_of(late, "S39", "days")
        == pd.read_csv(CASES / "late_98_days.csv").query("name == 'S39'")["days"].mean()
    )
    assert by_entity(late, "rank")["S39"] == 17


def test_one_such_shipment_fails_a_gate():
    assert by_entity(result("gate_98_days"), "status")["S39"] == "gated"


def test_a_growth_of_minus_five_is_a_value():
    assert value_of(result("growth_minus_5"), "S39", "growth") == -5


@pytest.mark.parametrize("name", ["blank_line", "ordinary_names", "ids_differ_in_case"])
def test_every_real_entity_is_ranked(name):
    (run,) = checked(name).runs
    assert run.frame("ranking")["status"].tolist() == ["ranked"] * 40


def test_a_typo_fills_no_gap_whatever_else_of_its_entitys_is_accepted():
    source = pd.read_csv(CASES / "accept_leaks.csv").query("name == 'S05'").set_index("year")["audit"]
    assert value_of(result("accept_leaks", periods="2022"), "S05", "audit") == source[2020]


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    ("name", "kind", "period", "indicators"),
    [
        ("a_quarter_and_one_row", "thin_period", "2024", ()),
        ("swapped_columns", "swap", "2022", ("cost", "audit")),
        ("slip_in_a_sum", "typo", "", ("sales",)),
        ("accept_leaks", "typo", "2021", ("audit",)),
    ],
)
def test_a_real_doubt_stops_its_period_alone_until_either_answer_is_given(name, kind, period, indicators):
    found = checked(name)
    (question,) = found.questions
    assert (question.kind, question.period, question.indicators) == (kind, period, indicators)
    assert [run.period for run in found.runs if run.error] == [period]
    for answer in question.answers:
        assert checked(name, answer=lambda _, answer=answer: answer).is_ready


def test_the_likelier_answer_to_a_slip_gives_the_sum_without_it():
    sales = pd.read_csv(CASES / "slip_in_a_sum.csv").query("name == 'X'")["sales"]
    mended = result("slip_in_a_sum", checked("slip_in_a_sum", yes=True).spec)
    assert value_of(mended, "X", "sales") == pytest.approx(sales.sum() - 0.99 * sales.max())


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("one_extreme_value", "X is first only because of its extreme patents. With extreme values limited"),
        ("one_extreme_value", "First place is not firm"),
        ("few_ranked", "Not ranked: 180 of 200 (180 for missing values)."),
        ("mostly_tied", "160 entities share place 1"),
        ("mostly_tied", "grade A has 160 entities, where its share would give 40."),
        ("empty_grade", "Because of ties, grade E has 0 entities"),
    ],
)
def test_a_ranking_that_nobody_could_sign_is_not_stable(name, reason):
    (verdict,) = result(name).verdicts.to_dict("records")
    assert verdict["verdict"] != "stable"
    assert reason in verdict["reasons"]


def test_a_grade_that_ties_left_empty_is_a_finding():
    assert findings(result("empty_grade"), "tied_grade")["message"].str.contains("grade E has 0").any()


def test_the_spelling_of_the_ids_changes_no_outlier_and_no_range():
    plain, padded = (
        result(name).ranking.set_index("rank")[["score", "distance", "rank_low", "rank_high"]]
        for name in ("ids_plain", "ids_padded")
    )
    assert_frame_equal(plain, padded)
