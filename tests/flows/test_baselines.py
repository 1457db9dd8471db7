import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from helpers import by_entity, evaluate, findings, quarters, suppliers

COST = {"a": "negative", "b": {"direction": "target", "target": 90, "basis": "the standard"}}


def improving(*periods):
    """The same suppliers, whose cost `a` falls by 5 each period."""
    return pd.concat(
        suppliers().eval(f"a = a - {5 * k}").assign(quarter=each) for k, each in enumerate(periods)
    )


@pytest.mark.costly_cases
@pytest.mark.parametrize("baseline", ["pooled", "2024Q1"])
def test_general_progress_shows_under_a_baseline_and_not_without(baseline):
    frame = improving("2024Q1", "2024Q2", "2024Q3")
    result = evaluate(frame, indicators=COST, baseline=baseline)
    cost = result.weights.query("indicator == 'a'").iloc[0]
    later = result.ranking.query("period > '2024-Q1'")
    assert_allclose(later["score_change"], 5 * cost["coefficient"] / cost["spread"])
    assert (
        result.weights.groupby("indicator")[["coefficient", "anchor", "centre"]]
        .nunique()
        .le(1)
        .all(axis=None)
    )
    assert_allclose(evaluate(frame, indicators=COST).ranking.groupby("period")["score"].mean(), 0, atol=1e-12)


def test_the_baseline_period_scores_as_it_would_alone_and_later_ones_are_not_clipped():
    frame = improving("2024Q1", "2024Q2")
    ranking = evaluate(frame, indicators=COST, baseline="2024Q1").ranking.set_index("period")
    alone = evaluate(frame[:40], indicators=COST).ranking
    for column in ("score", "score_100", "rank_low", "rank_high"):
        assert_allclose(ranking.loc["2024-Q1", column], alone[column], atol=1e-9)
    assert ranking.loc["2024-Q2", "score_100"].max() > 100


def test_a_pool_is_one_fit_of_all_periods():
    frame = quarters("2024Q1", "2024Q2")
    together = evaluate(frame.assign(supplier=frame["quarter"] + frame["supplier"]).drop(columns="quarter"))
    pooled = evaluate(frame, baseline="pooled").ranking.sort_values(["period", "entity"])
    assert_allclose(pooled["score"], by_entity(together))


@pytest.mark.slow
def test_the_stored_baseline_outlives_new_data_until_it_is_refitted(project):
    sql = "SELECT coefficient, anchor, centre FROM weights WHERE period = '{}' ORDER BY indicator"
    project.create(improving("2024Q1", "2024Q2"), indicators=COST, baseline="pooled").evaluate()
    fitted = project.query(sql.format("2024-Q1"))
    project.load(improving("2024Q1", "2024Q2", "2024Q3")[80:])
    project.evaluate()
    assert project.query(sql.format("2024-Q3")).equals(fitted)
    assert project.values("SELECT min(score_change) > 0 FROM ranking WHERE is_latest") == [True]
    project.evaluate("--refit-baseline")
    assert not project.query(sql.format("2024-Q3")).equals(fitted)
    assert project.values(
        "SELECT (count(score_change), count(rank_change)) FROM ranking WHERE is_latest"
    ) == [(0, 40)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        {"exclude": {"S00": "closed"}},
        {"period": {"column": "quarter", "frequency": "year"}},
        {"source": {"database": "erp.duckdb", "query": "FROM kpis WHERE supplier > 'S09'"}},
        {"gates": {"size": {"min": 5}}},
    ],
)
def test_a_change_that_bears_on_a_baseline_gathers_it_again(project, change):
    frame = quarters("2023-02-01", "2023-05-01", "2024-02-01", "2024-05-01").assign(size=np.arange(160) % 40)
    period = {"column": "quarter", "frequency": "quarter"}
    project.create(frame, baseline="pooled", aggregate="sum", period=period).evaluate()
    project.configure(**change).evaluate()
    sql = "SELECT period, entity, score FROM ranking ORDER BY ALL"
    changed = project.query(sql)
    project.evaluate("--refit-baseline")
    assert changed.equals(project.query(sql))


def test_a_group_that_the_baseline_lacks_gets_its_own_model_and_no_score_change():
    frame = quarters("2024Q1", "2024Q2", "2024Q3").assign(region=["old"] * 40 + ["old", "new"] * 40)
    result = evaluate(frame, group="region", baseline="2024Q1")
    assert findings(result, "no_baseline")["group_name"].tolist() == ["new", "new"]
    assert result.ranking.query("is_latest").groupby("group_name")["score_change"].count().to_dict() == {
        "new": 0,
        "old": 20,
    }


def test_a_bad_period_is_left_out_of_the_pool(project):
    frame = quarters("2024Q1", "2024Q2", "2024Q3")
    project.create(pd.concat([frame, frame[50:51]]), baseline="pooled").evaluate(succeeds=False)
    assert project.values("SELECT fitted_count FROM verdicts") == [80, 80]


@pytest.mark.costly_cases
@pytest.mark.parametrize("baseline", ["each", "pooled", "2024Q1"])
def test_changes_are_empty_across_a_change_of_indicators(baseline):
    frame = quarters("2024Q1", "2024Q2", "2024Q3", "2024Q4")
    frame.loc[:79, "d"] = np.nan
    temporary = {
        "a": {"direction": "positive", "until": "2024H1"},
        "d": {"direction": "positive", "from": "2024Q3"},
    }
    result = evaluate(frame, indicators=temporary, baseline=baseline)
    assert result.weights.groupby("period")["indicator"].sum().tolist() == ["abc", "abc", "bcd", "bcd"]
    assert result.ranking.groupby("period")["rank_change"].count().tolist() == [0, 40, 0, 40]
    assert findings(result, "method_changed")["period"].tolist() == ["2024-Q3"]


def test_a_retired_indicators_column_may_be_dropped():
    retired = {"z": {"direction": "positive", "until": 2023}}
    assert len(evaluate(quarters("2024Q1"), indicators=retired).weights) == 4


def test_changes_follow_a_correction_or_another_method_in_the_period_before(project):
    frame = quarters("2024Q1", "2024Q2")
    project.create(frame).evaluate()
    project.load(pd.concat([frame[40:].assign(quarter="2024Q1"), frame[40:]]))
    project.evaluate("--period", "2024Q1")
    assert project.values("SELECT DISTINCT rank_change FROM ranking WHERE is_latest") == [0]
    project.configure(scaling="minmax").evaluate("--period", "2024Q1")
    assert project.values("SELECT count(rank_change) FROM ranking") == [0]
    assert project.values("SELECT period FROM findings WHERE code = 'method_changed'") == ["2024-Q2"]


def test_a_renamed_entity_keeps_its_history_and_a_new_one_has_none():
    frame = quarters("2024Q1", "2024Q2").assign(title=lambda rows: rows["supplier"] + rows["quarter"])
    frame.loc[79, "supplier"] = "new"
    latest = (
        evaluate(frame, entity={"id": "supplier", "label": "title"})
        .ranking.query("is_latest")
        .set_index("entity")
    )
    assert latest.index[latest["rank_change"].isna()].tolist() == ["new"]
    assert latest.loc["S01", "entity_label"] == "S012024Q2"


def test_a_correction_of_a_period_in_the_baseline_asks_and_either_answer_holds(project):
    right, sql = quarters("2024Q1", "2024Q2"), "SELECT DISTINCT indicator, weight FROM weights ORDER BY ALL"
    wrong = right.copy()
    wrong.loc[5, "a"] = 190
    project.create(wrong, baseline="pooled").evaluate()
    fitted = project.query(sql)
    project.load(right)
    output = project.evaluate(succeeds=False)
    assert f'a of "S05" was 190, and is {right["a"][5]:.10g}' in output
    assert "Not published: 2024-Q1." in output
    assert "--keep-baseline" in project.run("check", "--yes", succeeds=False)
    project.evaluate("--keep-baseline")
    project.configure(title="Another").evaluate()
    assert project.query(sql).equals(fitted)
    assert project.values("SELECT period FROM findings WHERE code = 'baseline_kept'") == ["2024-Q1"]
    project.evaluate("--refit-baseline")
    assert_allclose(project.query(sql)["weight"], evaluate(right, baseline="pooled").weights["weight"][:4])


def test_a_new_period_and_the_answers_about_it_leave_the_baseline_as_it_is(project):
    frame = quarters("2024Q1", "2024Q2", "2024Q3").round(1)
    frame.loc[45, "a"], frame.loc[[83, 84], "b"], frame.loc[86, "c"] = np.nan, -999, 1015
    project.create(frame[:80], baseline="pooled", missing="interpolate").evaluate()
    project.load(frame)
    project.run("check", "--yes")
    project.evaluate()
    assert project.values("SELECT count(DISTINCT baseline_id) FROM runs") == [1]


@pytest.mark.parametrize(("option", "fitted"), [("--refit-baseline", 42), ("--keep-baseline", 28)])
def test_a_period_that_an_error_kept_out_of_the_pool_is_asked_about_once_it_is_mended(
    project, option, fitted
):
    frame = quarters("2021", "2022", "2023", n=14)
    project.create(pd.concat([frame, frame[-1:]]), baseline="pooled").evaluate(succeeds=False)
    project.load(frame)
    assert "kept it out of the pool" in project.evaluate(succeeds=False)
    project.evaluate(option)
    project.evaluate()
    assert project.values("SELECT fitted_count FROM verdicts") == [fitted] * 3


def test_a_period_that_came_after_the_pool_is_told_how_to_join_it(project):
    frame = quarters("2021", "2022", "2023", n=14)
    project.create(frame[:28], baseline="pooled").evaluate()
    project.load(frame)
    sql = "SELECT period FROM findings WHERE message LIKE '%--refit-baseline%'"
    project.evaluate()
    assert project.values(sql) == ["2023"]
    project.evaluate("--refit-baseline")
    assert project.values(sql) == []


@pytest.mark.parametrize(
    "change",
    [
        {"period": {"column": "quarter", "skip": [2024]}},
        {"indicators": {"a": {"direction": "positive", "range": [0, 200]}}},
        {"expectations": [{"type": "expect_column_values_to_be_unique", "column": "supplier"}]},
    ],
)
def test_a_change_that_alters_no_value_in_the_pool_moves_no_published_score(project, change):
    frame, sql = (
        quarters("2021", "2022", "2023", "2024", n=14),
        "SELECT score FROM ranking WHERE period = '2021'",
    )
    project.create(frame[:28], baseline="pooled").evaluate()
    published = project.values(sql)
    project.load(frame)
    project.configure(**change).evaluate()
    assert_allclose(project.values(sql), published)


def test_a_period_that_is_skipped_leaves_the_pool(project):
    project.create(quarters("2021", "2022", "2023", n=14), baseline="pooled").evaluate()
    project.configure(period={"column": "quarter", "skip": [2021]}).evaluate()
    assert project.values("SELECT fitted_count FROM verdicts WHERE period > '2021'") == [28, 28]
