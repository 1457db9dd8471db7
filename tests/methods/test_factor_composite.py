"""`pca.formula: factors`, against PSPP and factor-analyzer."""

import numpy as np
import pandas as pd
import pytest
from factor_analyzer import Rotator
from numpy.testing import assert_allclose
from scipy import stats

import eigenrank
from eigenrank.methods.model import fit
from eigenrank.methods.moments import Sample
from eigenrank.methods.recipe import Recipe

from helpers import NO_REFITS, by_entity, evaluate, findings, states, suppliers

STATES = states().query("year == 2010").drop(columns="year").set_index("state").sort_index()
FACTORS = {"formula": "factors"}
# What PSPP 1.6.2 prints for STATES, with the factors put in order of size, after
#   FACTOR /VARIABLES=ALL /EXTRACTION=PC /CRITERIA=MINEIGEN(1) ITERATE(1000) RCONVERGE(1e-10)
#   /ROTATION=VARIMAX.
ROTATED_SUMS = np.array([2.776093, 2.420799, 2.190980, 1.972023])
ROTATED = np.array(
    [
        [0.393568, 0.691071, 0.284553, 0.331838],
        [-0.071445, 0.584575, 0.186856, 0.695157],
        [0.177288, 0.581828, 0.424422, 0.225939],
        [0.599462, 0.236216, 0.570508, 0.319613],
        [0.179849, 0.110144, 0.896741, -0.002665],
        [-0.102565, 0.135119, 0.631912, 0.629844],
        [0.469281, 0.292081, 0.418683, 0.075739],
        [0.288665, 0.083896, -0.024216, 0.887770],
        [0.929840, 0.109263, 0.109657, 0.170400],
        [-0.936320, -0.064865, -0.076529, 0.025780],
        [0.370813, 0.555146, 0.413894, 0.032081],
        [0.009455, 0.871835, -0.030857, 0.064418],
    ]
)
# Regression scores are Z R⁻¹ L.
SCORE_COEFFICIENTS = np.linalg.solve(STATES.corr(), ROTATED)
SCORES = stats.zscore(STATES, ddof=1) @ SCORE_COEFFICIENTS


def evaluate_states(**settings):
    spec = {"entity": "state", "indicators": dict.fromkeys(STATES, "positive"), **NO_REFITS}
    return eigenrank.evaluate(STATES, spec | settings)


@pytest.mark.parametrize(("denominator", "whole"), [("retained", ROTATED_SUMS.sum()), ("all", 12)])
def test_the_composite_and_its_tables_are_pspps(denominator, whole):
    result = evaluate_states(pca=FACTORS | {"denominator": denominator})
    rotated = result.components.dropna()
    assert_allclose(rotated["rotated_variance"], ROTATED_SUMS, atol=1e-6)
    assert_allclose(rotated["rotated_share"], ROTATED_SUMS / 12, atol=1e-6)
    assert_allclose(rotated["rotated_cumulative"], ROTATED_SUMS.cumsum() / 12, atol=1e-6)
    assert_allclose(result.loadings["rotated_loading"].dropna(), ROTATED.T.ravel(), atol=1e-6)
    assert_allclose(result.component_scores["score"], np.ravel(SCORES, "F"), atol=2e-5)
    assert_allclose(by_entity(result), SCORES @ ROTATED_SUMS / whole, atol=1e-5)
    assert result.verdicts["kmo"][0] == pytest.approx(0.772758, abs=1e-6)


def test_a_negative_coefficient_is_a_warning_and_no_obstacle():
    result, punished = evaluate_states(pca=FACTORS), STATES.columns[SCORE_COEFFICIENTS @ ROTATED_SUMS < 0]
    said = findings(result, "negative_weight")
    assert said["indicator"].tolist() == punished.tolist() != []
    assert set(said["severity"]) == {"warning"}
    assert set(result.obstacles.set_index("indicator")["obstacle_degree"][punished]) == {0}


def test_the_factors_are_of_the_correlations_under_any_scaling():
    scores = by_entity(evaluate_states(pca=FACTORS, scaling="minmax"))
    assert_allclose(scores - scores.mean(), SCORES @ ROTATED_SUMS / ROTATED_SUMS.sum(), atol=1e-5)


def test_one_who_only_rotates_is_told_of_the_formula_and_how_many_ranks_it_moves():
    rotating = evaluate_states(pca={"components": "kaiser", "rotation": "varimax"})
    following = evaluate_states(pca={"components": "kaiser", "rotation": "varimax", **FACTORS})
    moved = (by_entity(rotating, "rank") != by_entity(following, "rank")).sum()
    (message,) = findings(rotating, "rotation_unused")["message"]
    assert f"set pca.formula: factors. That would change {moved} of the 50 ranks" in message
    assert findings(following, "rotation_unused").empty


@pytest.mark.slow
def test_each_refit_of_a_batch_is_a_factor_analysis_of_its_own_rows():
    values, dropped = STATES.to_numpy(), np.arange(50).reshape(10, 5)
    batch = fit(Sample.of(values).subsets(dropped), Recipe(formula="factors", components="kaiser"))
    counts = set()
    for rows, coefficients in zip(dropped, batch.coefficients, strict=True):
        correlation = np.corrcoef(np.delete(values, rows, axis=0).T)
        sizes, vectors = np.linalg.eigh(correlation)
        loadings = Rotator("varimax", max_iter=2_000, tol=-1).fit_transform(
            (vectors * sizes**0.5)[:, sizes > 1]
        )
        loadings *= np.sign(loadings.sum(axis=0))
        sums = (loadings**2).sum(axis=0)
        assert_allclose(coefficients, np.linalg.solve(correlation, loadings) @ sums / sums.sum(), atol=1e-6)
        counts.add(len(sums))
    assert len(counts) > 1


def test_a_factor_whose_sign_is_in_doubt_is_reported():
    half = suppliers(30, 4)
    # Each row has its mirror image, so the two pairs load alike, and any refit may tip their sum.
    frame = pd.concat([half, half.rename(columns=dict(zip("abcd", "cdab", strict=True)))]).assign(
        supplier=range(60)
    )
    opposed = {"c": "negative", "d": "negative"}
    assert len(findings(evaluate(frame, indicators=opposed, pca=FACTORS), "sign_flips")) == 1
    assert findings(evaluate(frame, pca=FACTORS), "sign_flips").empty
    level = evaluate(frame[["supplier", "a", "c"]], indicators={"c": "negative"}, pca=FACTORS, **NO_REFITS)
    assert len(findings(level, "sign_toss_up")) == 1
    assert np.sign(level.weights["coefficient"]).tolist() == [1, -1]


def test_a_dimension_has_the_factors_of_its_own_members():
    own = list(STATES.columns[:7])
    tree = evaluate_states(pca=FACTORS, dimensions={"crime": own})
    alone = evaluate_states(pca=FACTORS, indicators=dict.fromkeys(own, "positive"))
    scores = pd.Series(tree.dimensions["score"].to_numpy(), STATES.index)
    assert scores.corr(by_entity(alone)) == pytest.approx(1)


@pytest.mark.parametrize("other", [{"sign": "largest"}, {"rotation": "none"}])
def test_a_key_that_would_leave_spss_is_refused(other):
    with pytest.raises(eigenrank.SpecError, match=f"Remove {min(other)}, or use formula: textbook"):
        evaluate_states(pca=FACTORS | other)
