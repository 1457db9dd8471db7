"""What must hold for any table, tried on seeded random ones."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from eigenrank.methods.model import fit
from eigenrank.methods.moments import Sample
from eigenrank.methods.recipe import Recipe

from helpers import by_entity, evaluate

PLACES = ["entity", "rank", "rank_low", "rank_high", "verdict"]


@pytest.fixture(params=range(8))
def table(request):
    """Indicators that conflict, and their directions."""
    rng = np.random.default_rng(request.param)
    n, p = rng.integers(20, 120), rng.integers(2, 9)
    values = rng.normal(size=(n, 2)) @ rng.normal(size=(2, p)) + rng.normal(size=(n, p))
    frame = pd.DataFrame(values + 30, columns=list("abcdefgh"[:p]))
    directions = {name: str(rng.choice(["positive", "negative"])) for name in frame}
    return frame.assign(supplier=[f"S{number:03}" for number in range(n)]), directions


def test_improving_an_indicator_never_lowers_a_score(table):
    frame, directions = table
    values = np.asfortranarray(frame[list(directions)])
    model = fit(Sample.of(values).whole, Recipe())
    before = model.contributions(values).sum(axis=1)
    for step in np.eye(values.shape[1]):
        assert (model.contributions(values + step).sum(axis=1) > before).all()


def test_a_dominated_entity_never_outranks_the_one_that_dominates_it(table):
    frame, directions = table
    signs = np.where(np.array(list(directions.values())) == "positive", 1, -1)
    worse = frame.head(len(directions)).assign(supplier=lambda rows: "T" + rows["supplier"])
    worse[list(directions)] -= 0.5 * np.diag(signs)
    frame = pd.concat([frame, worse])
    ranks = by_entity(evaluate(frame, indicators=directions), "rank").to_numpy()
    good = frame[list(directions)].to_numpy() * signs
    dominates = (good[:, None] >= good).all(axis=2) & (good[:, None] > good).any(axis=2)
    assert dominates.any()
    assert (ranks[:, None] < ranks)[dominates].all()


def test_row_order_column_order_and_units_change_nothing(table):
    frame, directions = table
    expected = evaluate(frame, indicators=directions)
    changed = frame.sample(frac=1, random_state=1).iloc[:, ::-1].copy()
    changed[list(directions)] *= 10.0 ** np.arange(-6, 10, 2)[: len(directions)]
    result = evaluate(changed, indicators=directions)
    assert_frame_equal(result.ranking[PLACES], expected.ranking[PLACES])
    assert_allclose(result.ranking["score"], expected.ranking["score"], atol=1e-9)


@pytest.mark.parametrize("scaling", ["zscore", "minmax", "robust", "vector", "none"])
def test_contributions_add_up_to_scores_and_weights_to_one(table, scaling):
    frame, directions = table
    result = evaluate(frame, indicators=directions, scaling=scaling)
    assert_allclose(
        result.contributions.groupby("entity")["contribution"].sum(), by_entity(result), atol=1e-9
    )
    assert result.weights["weight"].sum() == pytest.approx(1)
    assert result.ranking.eval("rank_low <= rank <= rank_high").all()


def test_values_near_a_billion_keep_their_precision(table):
    frame, directions = table
    frame[list(directions)] = (frame[list(directions)] * 64).round() / 64
    shifted = frame.assign(**{name: frame[name] + 1e9 for name in directions})
    results = [by_entity(evaluate(each, indicators=directions)) for each in (frame, shifted)]
    assert_allclose(*results, atol=1e-7)


@pytest.mark.parametrize("shape", [(30, 3), (50, 12), (200, 8), (3000, 20)])
@pytest.mark.parametrize("seed", range(3))
def test_pure_noise_is_never_stable(shape, seed):
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=shape)).rename(columns=lambda j: chr(97 + j))
    assert evaluate(frame.assign(supplier=frame.index)).verdicts["verdict"].item() != "stable"


@pytest.mark.parametrize("method", ["pca", "equal"])
def test_indicators_that_cancel_out_leave_everyone_tied(table, method):
    frame = table[0][["supplier", "a"]].assign(b=lambda rows: 100 - 3 * rows["a"])
    assert set(evaluate(frame, method=method).ranking["rank"]) == {1}
