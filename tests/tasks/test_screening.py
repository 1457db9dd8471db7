import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import eigenrank

from helpers import NO_REFITS, STATES_SPEC, by_entity, evaluate, findings, quarters, states, suppliers


def with_cell(frame, row, column, value):
    frame = frame.copy()
    frame.loc[row, column] = value
    return frame


def scored_value(result, entity, indicator):
    return result.contributions.query("entity == @entity and indicator == @indicator")["value"].iloc[-1]


def test_only_ranked_entities_enter_the_fit_and_nobody_vanishes():
    frame = with_cell(with_cell(suppliers(), 0, "a", np.nan), 1, "b", 10)
    result = evaluate(
        frame, indicators={"b": {"direction": "positive", "gate": {"min": 60}}}, exclude={"S02": "closed"}
    )
    assert by_entity(result, "status").tolist() == ["incomplete", "gated", "excluded", *["ranked"] * 37]
    assert by_entity(result, "rank")[:3].isna().all()
    assert_allclose(by_entity(result)[3:], by_entity(evaluate(frame[3:])))
    assert "closed" in findings(result, "excluded")["message"].item()


def test_an_imputed_value_cannot_pass_a_gate():
    gate = {"a": {"direction": "positive", "gate": {"min": 60}}}
    result = evaluate(with_cell(suppliers(), 0, "a", np.nan), indicators=gate, missing="mean")
    assert by_entity(result, "status")["S00"] == "incomplete"


def test_a_single_precision_value_on_the_bound_passes_its_gate():
    frame = suppliers().assign(z=np.linspace(0.7, 1, 40, dtype=np.float32))
    result = evaluate(frame, indicators={"z": {"direction": "positive", "gate": {"min": 0.7}}})
    assert set(result.ranking["status"]) == {"ranked"}


@pytest.mark.parametrize("method", ["mean", "median"])
def test_a_gap_is_filled_from_its_peers_and_reported(method):
    frame = with_cell(suppliers(), 0, "a", np.nan).assign(size=["big", "small"] * 20)
    everyone, peers = (evaluate(frame, missing={"method": method, "by": by}) for by in (None, "size"))
    assert scored_value(everyone, "S00", "a") == pytest.approx(frame["a"].agg(method))
    assert scored_value(peers, "S00", "a") == pytest.approx(frame["a"][::2].agg(method))
    assert findings(peers, "imputed")["entity"].tolist() == ["S00"]


def test_previous_takes_the_latest_earlier_value_and_never_a_later_one():
    frame = quarters("2024Q1", "2024Q2", "2024Q3")
    frame.loc[[1, 40, 80], "a"] = np.nan
    result = evaluate(frame, missing="previous")
    assert scored_value(result, "S00", "a") == frame.loc[0, "a"]
    assert result.ranking.query("status != 'ranked'")[["period", "entity"]].to_numpy().tolist() == [
        ["2024-Q1", "S01"]
    ]


def test_missing_fail_names_the_empty_cells():
    with pytest.raises(eigenrank.InputError, match='supplier "S03", b'):
        evaluate(with_cell(suppliers(), 3, "b", np.nan), missing="fail")


def test_a_long_right_tail_is_not_a_flood_of_outliers():
    values = np.exp(np.random.default_rng(0).normal(size=(2000, 4)))
    frame = pd.DataFrame(values, columns=list("abcd")).assign(supplier=range(2000))
    q1, q3 = np.quantile(values, [0.25, 0.75], axis=0)
    assert (values > q3 + 1.5 * (q3 - q1)).sum() > 500
    assert evaluate(frame).findings["code"].str.contains("outlier").sum() < 10


def test_ten_outliers_that_mask_each_other_are_all_found():
    frame = suppliers(200, 5, noise=0.15)
    frame.loc[:9, ["a", "b"]] += [12, -12]
    result = evaluate(frame)
    found = findings(result, "mahalanobis_outlier")
    assert sorted(found["entity"]) == sorted(frame["supplier"][:10])
    assert set(found["indicator"]) <= {"a", "b"}
    assert findings(result, "boxplot_outlier").empty
    assert by_entity(evaluate(frame, outliers="exclude"), "status").eq("excluded").sum() == 10


@pytest.mark.costly_cases
@pytest.mark.parametrize(("n", "gap"), [(11, 100), (40, np.nan)], ids=["too few to combine", "with a gap"])
def test_outliers_exclude_leaves_out_a_far_value_even_where_no_combination_is_judged(n, gap):
    frame = with_cell(with_cell(suppliers(n), 0, "a", 210), 0, "b", gap)

    def unranked(outliers="exclude", **settings):
        ranking = evaluate(frame, outliers=outliers, missing="mean", **NO_REFITS, **settings).ranking
        return ranking.query("status == 'excluded'")["entity"].tolist()

    assert unranked() == ["S00"]
    assert unranked(accept=[{"entity": "S00", "reason": "audited"}]) == []
    assert unranked("exclude_combinations") == []


def test_the_without_outliers_variant_fits_the_others_and_scores_everyone():
    frame = with_cell(suppliers(), 0, "a", 190)
    variant = evaluate(frame).comparison.query("variant == 'without_outliers'").set_index("entity")["score"]
    assert_allclose(variant[1:], by_entity(evaluate(frame[1:])))
    assert variant.idxmax() == "S00"


def test_winsorizing_moves_a_value_to_the_usual_fence():
    frame = with_cell(suppliers(), 0, "a", 190)
    q1, q3 = frame["a"].quantile([0.25, 0.75])
    result = evaluate(frame, outliers="winsorize")
    assert scored_value(result, "S00", "a") == pytest.approx(q3 + 1.5 * (q3 - q1))
    assert findings(result, "winsorized")["entity"].tolist() == ["S00"]


def test_outliers_fail_refuses_until_the_value_is_accepted():
    frame = with_cell(suppliers(), 0, "a", 190)
    with pytest.raises(eigenrank.InputError, match='supplier "S00", a: 190'):
        evaluate(frame, outliers="fail")
    result = evaluate(frame, outliers="fail", accept=[{"entity": "S00", "reason": "audited"}])
    assert "audited" in findings(result, "accepted")["message"].item()


@pytest.mark.parametrize("slip", [10, 1000, 0.1, 0.01])
def test_a_slipped_decimal_is_suspect_and_rules_out_stable(slip):
    result = evaluate(with_cell(suppliers(200, noise=0.3), 5, "c", 101.5 * slip))
    assert "101.5 would be ordinary" in findings(result, "suspect_typo")["message"].item()
    assert result.verdicts["verdict"].item() != "stable"


def test_a_slip_that_other_periods_confirm_blocks_its_period_until_accepted():
    frame = with_cell(quarters("2024Q1", "2024Q2", "2024Q3"), 45, "c", 1015)
    with pytest.raises(eigenrank.IncompleteEvaluationError, match=r"(?s)2024-Q2.*Is it 101.5\?") as raised:
        evaluate(frame)
    assert raised.value.evaluation.verdicts["period"].tolist() == ["2024-Q1", "2024-Q3"]
    accept = {"entity": "S05", "indicator": "c", "period": "2024Q2", "reason": "a merger"}
    assert len(evaluate(frame, accept=[accept]).verdicts) == 3
    with pytest.raises(eigenrank.InputError):
        evaluate(frame, accept=[accept | {"period": "2024Q1"}])


def test_noisy_values_that_come_near_zero_by_chance_block_nothing():
    values = np.random.default_rng(0).normal(50, 13, (12 * 500, 6)).clip(1)
    frame = pd.DataFrame(values, columns=list("abcdef"))
    frame = frame.assign(supplier=frame.index % 500, quarter=2000 + frame.index // 500)
    assert len(evaluate(frame, robustness={"resamples": 0}).verdicts) == 12


def test_a_cluster_of_large_values_is_no_typo():
    rng = np.random.default_rng(0)
    volumes = np.append(rng.uniform(8, 14, 34), rng.uniform(105, 131, 6)).round(1)
    assert findings(evaluate(suppliers().assign(a=volumes)), "suspect_typo").empty


def test_a_quotient_is_no_typo():
    frame = suppliers().assign(a=np.arange(1, 41) % 9 / 2317 + 8 / 2317)
    assert findings(evaluate(with_cell(frame, 5, "a", 17 / 317)), "suspect_typo").empty


def test_a_large_value_with_many_digits_is_not_taken_for_a_quotient():
    frame = suppliers().eval("a = a * 100")
    assert len(findings(evaluate(with_cell(frame, 5, "a", 101_234.567_891_2)), "suspect_typo")) == 1


def test_one_entity_with_two_rows_hides_no_typo_of_another():
    frame = with_cell(suppliers().round(1), 5, "c", 1015)
    result = evaluate(pd.concat([frame, frame[:1]]), aggregate="mean")
    assert findings(result, "suspect_typo")["entity"].tolist() == ["S05"]


def test_an_entity_that_is_always_huge_does_not_block():
    frame = quarters("2024Q1", "2024Q2", "2024Q3")
    frame.loc[frame["supplier"] == "S05", "c"] *= 10
    assert len(evaluate(frame).verdicts) == 3


@pytest.mark.slow
def test_the_states_known_gap_and_anomaly_are_found():
    result = eigenrank.evaluate(states(), STATES_SPEC)
    unranked = result.ranking.query("status != 'ranked'")
    assert unranked["entity"].tolist() == ["Illinois"] * 6
    assert len(
        result.findings.query("period == '2008' and entity == 'West Virginia' and indicator == 'police'")
    )


@pytest.mark.parametrize("code", ["boxplot_outlier", "mahalanobis_outlier"])
def test_an_outlier_is_a_warning_only_if_it_stands_apart_from_the_tail(code):
    frame = suppliers(200)
    frame.loc[:19, "a"] = [*(100 + 15 * 1.1 ** np.arange(19)), 600]
    found = findings(evaluate(frame, robustness={"resamples": 0}), code).set_index("entity")["severity"]
    assert found[["S018", "S019"]].tolist() == ["note", "warning"]
