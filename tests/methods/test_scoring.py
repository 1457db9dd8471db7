import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import eigenrank
from eigenrank.methods import pca

from helpers import NO_REFITS, by_entity, evaluate, findings, suppliers

FOUR = pd.DataFrame({"supplier": list("WXYZ"), "a": [1.0, 2.0, 5.0, 10.0]})


@pytest.mark.parametrize(
    ("indicator", "oriented"),
    [
        ("positive", [1, 2, 5, 10]),
        ("negative", [9, 8, 5, 0]),
        ({"direction": "negative", "reciprocal": True}, [1, 0.5, 0.2, 0.1]),
        ({"direction": "target", "target": 4, "basis": "the standard"}, [3, 4, 5, 0]),
        ({"direction": "interval", "interval": [2, 6]}, [3, 4, 4, 0]),
    ],
)
def test_each_direction_turns_values_so_that_more_is_better(indicator, oriented):
    assert_allclose(by_entity(evaluate(FOUR, indicators={"a": indicator}, scaling="none")), oriented)


def test_a_reciprocal_of_zero_is_refused():
    with pytest.raises(eigenrank.InputError, match='supplier "W", a: 0'):
        evaluate(FOUR.assign(a=[0, 1, 2, 3]), indicators={"a": {"direction": "negative", "reciprocal": True}})


def test_display_scores_run_from_60_to_100():
    assert_allclose(by_entity(evaluate(FOUR), "score_100"), 60 + 40 * np.array([0, 1, 4, 9]) / 9)


@pytest.mark.parametrize(
    ("eigenvalues", "rule", "count"),
    [
        ([5, 3.6, 0.8, 0.6], "auto", 2),
        ([5, 3.4, 1.0, 0.6], "auto", 3),
        ([87, 4, *np.linspace(0.7, 0.6, 14)], "auto", 2),
        ([5, 3, 1.2, 0.8], 0.8, 2),
        ([5, 3, 1.2, 0.8], 3, 3),
        ([5, 2.6, 2.0, 0.4], "kaiser", 2),
        ([6, 5, 1, 0.9, 0.8, 0.7], "elbow", 2),
        ([4, 2, 2, 1], 2, 3),
    ],
)
def test_retention_rules_keep_the_components_worked_out_on_paper(eigenvalues, rule, count):
    components = pca.decompose(np.diag(eigenvalues).astype(float), np.ones(len(eigenvalues), bool))
    assert pca.retain(components, rule).sum() == count


@pytest.mark.parametrize("sign", ["auto", "largest", "sum"])
def test_a_toss_up_between_two_indicators_favours_neither(sign):
    result = evaluate(suppliers(p=2, noise=3), pca={"components": 2, "sign": sign})
    assert_allclose(result.weights["weight"], [0.5, 0.5])
    assert len(findings(result, "sign_toss_up")) == 1


def test_exactly_uncorrelated_indicators_get_equal_weights():
    frame = pd.DataFrame([(a, b, c) for a in (0, 1) for b in (0, 1) for c in (0, 1)], columns=list("abc"))
    assert_allclose(evaluate(frame.assign(supplier=frame.index)).weights["weight"], 1 / 3)


def test_a_constant_indicator_has_no_weight_and_changes_no_score():
    result = evaluate(suppliers().assign(z=0.1))
    assert result.weights["weight"].iloc[-1] == 0
    assert findings(result, "constant_indicator")["indicator"].tolist() == ["z"]
    assert_allclose(by_entity(result), by_entity(evaluate(suppliers())), atol=1e-12)


@pytest.mark.parametrize(
    ("frame", "settings", "code"),
    [
        (suppliers().eval("z = a + b"), {}, "redundant_indicators"),
        (suppliers().eval("z = 2 * a"), {}, "redundant_indicators"),
        (suppliers(5, 12), {}, "small_sample"),
        (suppliers(5, 12), {}, "mahalanobis_not_judged"),
        (suppliers(p=2).round(-1), {}, "tied_ranks"),
        (suppliers(300, noise=50), {}, "weak_correlation"),
        (suppliers(300, noise=50), {"pca": {"formula": "textbook"}}, "close_eigenvalues"),
        (suppliers().eval("a = 1000 * a"), {"scaling": "none"}, "dominant_indicator"),
    ],
)
def test_awkward_data_is_ranked_with_a_finding(frame, settings, code):
    result = evaluate(frame, **settings)
    assert np.isfinite(result.ranking["score"]).all()
    assert len(findings(result, code))


def test_each_group_is_ranked_as_if_it_were_alone():
    frame = suppliers(62).assign(region=["north"] * 30 + ["south"] * 30 + ["isles"] * 2)
    ranking = evaluate(frame, group="region").ranking.set_index("group_name")
    alone = evaluate(frame[frame["region"] == "south"]).ranking
    assert_allclose(ranking.loc["south", "score"], alone["score"])
    assert ranking.loc["south", "rank_high"].tolist() == alone["rank_high"].tolist()
    assert ranking.loc["isles", "status"].tolist() == ["too_few"] * 2


def test_results_can_be_edited_and_the_input_is_left_alone():
    frame = suppliers()
    result = evaluate(frame, outliers="winsorize")
    result.contributions.loc[0, ["value", "contribution"]] = 0.0
    result.ranking.loc[0, ["score", "rank", "entity"]] = 0.0, 7, "other"
    assert result.ranking.loc[0, "entity_label"] != "other"
    assert frame.equals(suppliers())


def test_rounding_error_does_not_sign_a_component_whose_entries_are_level():
    for seed in range(12):
        loadings = evaluate(suppliers(p=2, seed=seed), **NO_REFITS).loadings
        assert np.sign(loadings["eigenvector"]).tolist() == [1, 1, 1, -1]
