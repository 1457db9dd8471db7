"""The other methods, against independent implementations and arithmetic done on paper."""

import ahpy
import numpy as np
import pandas as pd
import pytest
from factor_analyzer import Rotator, calculate_bartlett_sphericity, calculate_kmo
from numpy.testing import assert_allclose, assert_array_equal
from pymcdm import methods, normalizations, weights
from scipy import stats
from skcriteria.preprocessing.weighters import entropy_weights
from sklearn.decomposition import PCA

import eigenrank
from eigenrank.methods import draws, weighting
from eigenrank.methods.model import fit
from eigenrank.methods.moments import Sample
from eigenrank.spec.recipe import recipe_for
from eigenrank.tasks import load_spec

from helpers import NO_REFITS, by_entity, evaluate, findings, spec_for, suppliers

FRAME = suppliers(60, 5, noise=1.5).eval("b = b ** 8 / 1e14")
VALUES = FRAME[list("abcde")].to_numpy()
UNIT = (VALUES - VALUES.min(axis=0)) / np.ptp(VALUES, axis=0)
STATED = np.array([4, 1, 2, 2, 1]) / 10
MANUAL = {"method": "manual", "weights": dict(zip("abcde", ["40%", 0.1, "1/5", 0.2, 0.1], strict=True))}
COST, TYPES = {"c": "negative"}, np.array([1, 1, -1, 1, 1])


def weights_of(frame=FRAME, **settings):
    return evaluate(frame, **settings).weights["weight"].to_numpy()


@pytest.mark.parametrize("scaling", [None, "zscore"])
def test_entropy_and_critic_weights_are_of_the_min_max_values_under_any_scaling(scaling):
    assert_allclose(weights_of(method="entropy", scaling=scaling), entropy_weights(UNIT), atol=1e-10)
    assert_allclose(weights_of(method="critic", scaling=scaling), weights.critic_weights(VALUES), atol=1e-10)


def test_distinct_is_the_ridge_leverage_and_does_not_count_copies_in_full():
    pca = PCA().fit(stats.zscore(VALUES, ddof=1))
    leverage = (pca.explained_variance_ / (pca.explained_variance_ + 0.25)) @ pca.components_**2
    assert_allclose(weights_of(method="distinct"), leverage / leverage.sum())
    copied = weights_of(FRAME.assign(x=FRAME["a"], y=FRAME["a"], z=FRAME["a"]), method="distinct")
    assert copied[[0, 5, 6, 7]].sum() < 0.25


def test_combined_is_the_geometric_mean_in_the_stated_shares():
    product = STATED**0.75 * entropy_weights(UNIT) ** 0.25
    combined = weights_of(**MANUAL | {"method": "combined", "combine": {"manual": 3, "entropy": 1}})
    assert_allclose(combined, product / product.sum())


@pytest.mark.parametrize(
    ("settings", "peer", "types"),
    [
        ({"aggregation": "sum", "indicators": COST}, methods.WSM(normalizations.minmax_normalization), TYPES),
        (
            {"aggregation": "topsis", "indicators": COST},
            methods.TOPSIS(normalizations.minmax_normalization),
            TYPES,
        ),
        (
            {"aggregation": "topsis", "scaling": "vector"},
            methods.TOPSIS(normalizations.vector_normalization),
            np.ones(5),
        ),
        (
            {"aggregation": "geometric", "scaling": "vector"},
            methods.WPM(normalizations.vector_normalization),
            np.ones(5),
        ),
    ],
)
def test_aggregations_agree_with_pymcdm(settings, peer, types):
    assert_allclose(by_entity(evaluate(FRAME, **MANUAL, **settings)), peer(VALUES, STATED, types), atol=1e-10)


@pytest.mark.costly_cases
@pytest.mark.parametrize("scaling", ["minmax", "zscore", "none"])
@pytest.mark.parametrize("aggregation", ["geometric", "topsis"])
@pytest.mark.parametrize("method", ["pca", "entropy", "critic"])
def test_zeros_negatives_and_constants_give_finite_scores_whose_parts_add_up(method, aggregation, scaling):
    frame = FRAME.assign(a=FRAME["a"] - 100, z=3.0, y=[0.0] * 59 + [1.0])
    frame.loc[0, list("abcde")] = frame[list("abcde")].min()
    result = evaluate(frame, method=method, aggregation=aggregation, scaling=scaling)
    assert_allclose(
        result.contributions.groupby("entity")["contribution"].sum(), by_entity(result), atol=1e-12
    )
    assert by_entity(result, "rank")["S00"] == 60


@pytest.mark.parametrize("aggregation", ["geometric", "topsis"])
def test_improving_never_lowers_a_score_even_beyond_the_fitted_range(aggregation):
    model = fit(Sample.of(VALUES).whole, recipe_for(load_spec(spec_for(FRAME, aggregation=aggregation))))
    for shift in (-500, 0, 500):
        rows = VALUES + shift * np.eye(5)[0]
        assert (model.apply(rows + np.eye(5)[0]) >= model.apply(rows)).all()


def test_geometric_and_topsis_refuse_negative_weights():
    with pytest.raises(eigenrank.InputError, match="cannot take a negative weight"):
        evaluate(suppliers(), indicators=COST, aggregation="topsis", pca={"sign": "largest", "components": 1})


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "entropy", "aggregation": "topsis"},
        {"method": "critic", "aggregation": "geometric"},
        {"method": "combined", "combine": ["distinct", "pca"], "pca": {"sign": "absolute"}},
        {
            "method": "critic",
            "dimensions": {"x": {"members": ["a", "d"], "method": "entropy", "aggregation": "topsis"}},
        },
    ],
)
def test_batched_refits_equal_fits_of_the_rows_that_are_left(settings):
    recipe, sample = recipe_for(load_spec(spec_for(FRAME, **settings))), Sample.of(VALUES)
    dropped = draws.draw_dropped(60, 30, 0.2, seed=0)
    alone = [fit(Sample.of(np.delete(VALUES, rows, axis=0)).whole, recipe).apply(VALUES) for rows in dropped]
    batched = draws.rank_batches(draws.refit(sample, recipe, dropped), sample)[0]
    assert_array_equal(batched, stats.rankdata(-np.array(alone), "min", axis=1))


JUDGE = {"a": {"b": 3, "c": 5}, "b": {"c": 2}}


def ahp_weights(judgements):
    return weights_of(suppliers(p=3), method="ahp", judgements=judgements)


@pytest.mark.parametrize(
    "written",
    [JUDGE, {"b": {"a": "1/3", "c": "2"}, "c": {"a": "⅕"}}, [[1, 3, 5], [0.33, 1, 2], ["1/5", 0.5, 1]]],
)
def test_ahp_agrees_with_ahpy_however_the_judgements_are_written(written):
    expected = ahpy.Compare("x", {("a", "b"): 3, ("a", "c"): 5, ("b", "c"): 2}, precision=12).target_weights
    assert_allclose(ahp_weights(written), [expected[name] for name in "abc"], atol=1e-8)


def test_judges_are_merged_by_geometric_mean():
    assert_allclose(ahp_weights([JUDGE, {"a": {"b": "1/3", "c": "1/5"}, "b": {"c": "1/2"}}]), 1 / 3)


@pytest.mark.parametrize(
    ("judgements", "message"),
    [
        (
            {"a": {"b": 2, "c": 4, "d": "1/8"}, "b": {"c": 2, "d": 4}, "c": {"d": 2}},
            "d over a: it is 8, and the other judgements imply 1/8",
        ),
        ({"a": {"b": 2}}, "compare a with c, a with d"),
        ({"a": {"b": 2}, "b": {"a": 2}}, "the reverse must be 0.5"),
    ],
)
def test_judgements_that_are_inconsistent_or_incomplete_are_refused(judgements, message):
    with pytest.raises(eigenrank.SpecError, match=message):
        evaluate(suppliers(), method="ahp", judgements=judgements)


def test_kmo_bartlett_communalities_and_varimax_agree_with_factor_analyzer():
    result = evaluate(FRAME, pca={"components": 3, "rotation": "varimax"})
    each, overall = calculate_kmo(VALUES)
    assert_allclose(result.weights["kmo"], each)
    assert_allclose(
        result.verdicts[["kmo", "bartlett_chi_square", "bartlett_p"]].iloc[0],
        [overall, *calculate_bartlett_sphericity(VALUES)],
    )
    retained = result.loadings.query("component <= 3").pivot(index="indicator", columns="component")
    expected = Rotator("varimax", max_iter=5_000, tol=-1).fit_transform(retained["loading"].to_numpy(float))
    expected = (expected * np.sign(expected.sum(axis=0)))[:, np.argsort(-(expected**2).sum(axis=0))]
    assert_allclose(retained["rotated_loading"].to_numpy(float), expected, atol=1e-8)
    assert_allclose(result.weights["communality"], (expected**2).sum(axis=1))
    # SPSS's regression method: the inverse of the correlation matrix times the loadings.
    coefficients = np.linalg.solve(np.corrcoef(VALUES.T), expected)
    assert_allclose(retained["score_coefficient"].to_numpy(float), coefficients, atol=1e-8)
    scores = result.component_scores.pivot(index="entity", columns="component", values="score")
    assert_allclose(scores, stats.zscore(VALUES, ddof=1) @ coefficients, atol=1e-7)


def test_a_singular_correlation_matrix_is_explained():
    result = evaluate(FRAME.eval("z = a + c"))
    assert result.verdicts["kmo"].isna().all()
    assert len(findings(result, "singular_correlation")) == 1


@pytest.mark.parametrize(
    ("frame", "settings", "advice"),
    [
        (suppliers(10, 6), {}, "entropy with aggregation: topsis"),
        (suppliers(200, noise=50), {"pca": {"formula": "textbook"}}, "pca.formula: distinct"),
        (suppliers(200, noise=1).eval("z = a + b / 100"), {"method": "critic"}, "pca.formula: distinct"),
    ],
)
def test_advice_fits_the_data_and_switches_nothing(frame, settings, advice):
    result = evaluate(frame, **settings)
    assert advice in findings(result, "advice")["message"].item()
    assert set(result.tree["method"]) == {settings.get("method", "pca")}


def test_a_small_sample_is_told_what_to_drop_and_not_to_combine():
    frame = suppliers(13, 4, noise=50).eval("z = a + b / 20")
    result = evaluate(frame, method="combined", combine=["entropy", "pca"])
    assert findings(result, "too_many_indicators")["message"].item().endswith((": a.", ": z."))
    assert len(findings(result, "combined_small_sample")) == 1


def test_the_comparison_has_the_other_methods_and_their_agreement():
    frame = FRAME.round(-1)
    result = evaluate(frame)
    ranks = result.comparison.pivot(index="entity", columns="variant", values="rank").astype(float)
    own, agreement = by_entity(result, "rank").astype(float), result.agreement.set_index("variant")
    for method in ("distinct", "entropy", "critic", "equal"):
        assert ranks[method].tolist() == by_entity(evaluate(frame, method=method), "rank").tolist()
        assert agreement.loc[method, "rank_correlation"] == pytest.approx(
            stats.spearmanr(own, ranks[method]).statistic
        )
        assert agreement.loc[method, "top_overlap"] == pytest.approx((ranks[method][own <= 6] <= 6).mean())


def test_one_definition_adds_a_method(monkeypatch):
    rising = weighting.Method(lambda moments, spread, recipe: np.arange(1.0, 6), from_data=True)
    monkeypatch.setitem(weighting.METHODS, "rising", rising)
    assert_allclose(weights_of(method="rising"), np.arange(1, 6) / 15)
    assert "rising" in set(evaluate(FRAME).agreement["variant"])


def test_sensitivity_finds_the_safe_leader_and_the_indicator_that_matters():
    frame = FRAME.copy()
    frame.loc[7, list("abcde")] = VALUES.max(axis=0) + 1
    frame.loc[20:25, "d"] = np.nan
    heavy = {"method": "manual", "weights": {"a": 1, "b": 1, "c": 1, "d": 1, "e": 5}, "missing": "mean"}
    result = evaluate(frame, **heavy, sensitivity={"top": 3})
    entities, influence = (
        result.sensitivity.set_index("entity"),
        result.influence.set_index(["choice", "indicator"]),
    )
    assert entities.loc["S07", ["rank_low", "rank_high", "top_chance"]].tolist() == [1, 1, 1]
    assert entities["top_chance"].sum() == pytest.approx(3)
    assert entities["trials"].iloc[0] == 6 * 3 * 3 * 20
    assert influence.index[0] == ("indicator", "e")
    assert influence["variance_share"].idxmax() == ("method", "")
    assert influence.loc[("imputation", ""), "mean_rank_shift"] > 0
    without = by_entity(evaluate(frame.drop(columns="e"), method="equal", missing="mean"), "rank")
    assert influence["mean_rank_shift"].iloc[0] == pytest.approx(
        (without - by_entity(result, "rank")).abs().mean()
    )
    assert pd.isna(influence["variance_share"].iloc[0])


@pytest.mark.costly_cases
@pytest.mark.parametrize("seed", range(30))
def test_varimax_of_two_clusters_finds_the_best_angle(seed):
    rng = np.random.default_rng(seed)
    values = (rng.normal(size=(80, 1)) * 0.6 + rng.normal(size=(80, 2))).repeat(2, axis=1)
    frame = pd.DataFrame(values + 0.4 * rng.normal(size=(80, 4)), columns=list("abcd"))
    result = evaluate(
        frame.assign(supplier=frame.index), pca={"components": 2, "rotation": "varimax"}, **NO_REFITS
    )
    kept = result.loadings.query("component <= 2").pivot(index="indicator", columns="component")
    plain, rotated = (kept[name].to_numpy(float) @ [1, 1j] for name in ("loading", "rotated_loading"))

    def criterion(loadings):
        unit = loadings / np.abs(loadings)
        return (unit.real**2).var(axis=-1) + (unit.imag**2).var(axis=-1)

    every_angle = plain * np.exp(1j * np.linspace(0, np.pi / 2, 5_000))[:, None]
    assert criterion(rotated) == pytest.approx(criterion(every_angle).max(), abs=1e-6)
