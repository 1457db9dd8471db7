"""What must hold for any table, tried on seeded random ones."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import eigenrank
from eigenrank.methods.model import fit
from eigenrank.methods.moments import Sample
from eigenrank.methods.recipe import Recipe

from helpers import by_entity, evaluate, spec_for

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


@pytest.mark.costly_cases
def test_row_order_column_order_and_units_change_nothing(table):
    frame, directions = table
    expected = evaluate(frame, indicators=directions)
    changed = frame.sample(frac=1, random_state=1).iloc[:, ::-1].copy()
    changed[list(directions)] *= 10.0 ** np.arange(-6, 10, 2)[: len(directions)]
    result = evaluate(changed, indicators=directions)
    assert_frame_equal(result.ranking[PLACES], expected.ranking[PLACES])
    assert_allclose(result.ranking["score"], expected.ranking["score"], atol=1e-9)


@pytest.mark.costly_cases
@pytest.mark.parametrize("scaling", ["zscore", "minmax", "robust", "vector", "none"])
def test_contributions_add_up_to_scores_and_weights_to_one(table, scaling):
    frame, directions = table
    result = evaluate(frame, indicators=directions, scaling=scaling)
    assert_allclose(
        result.contributions.groupby("entity")["contribution"].sum(), by_entity(result), atol=1e-9
    )
    assert result.weights["weight"].sum() == pytest.approx(1)
    assert result.ranking.eval("rank_low <= rank <= rank_high").all()


@pytest.mark.costly_cases
def test_values_near_a_billion_keep_their_precision(table):
    frame, directions = table
    frame[list(directions)] = (frame[list(directions)] * 64).round() / 64
    shifted = frame.assign(**{name: frame[name] + 1e9 for name in directions})
    results = [by_entity(evaluate(each, indicators=directions)) for each in (frame, shifted)]
    assert_allclose(*results, atol=1e-7)


@pytest.mark.costly_cases
@pytest.mark.parametrize("shape", [(30, 3), (50, 12), (200, 8), (3000, 20)])
@pytest.mark.parametrize("seed", range(3))
def test_pure_noise_is_never_stable(shape, seed):
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=shape)).rename(columns=lambda j: chr(97 + j))
    assert evaluate(frame.assign(supplier=frame.index)).verdicts["verdict"].item() != "stable"


@pytest.mark.costly_cases
@pytest.mark.parametrize("method", ["pca", "equal"])
def test_indicators_that_cancel_out_leave_everyone_tied(table, method):
    frame = table[0][["supplier", "a"]].assign(b=lambda rows: 100 - 3 * rows["a"])
    assert set(evaluate(frame, method=method).ranking["rank"]) == {1}


def review_of(directions, seed, is_absolute):
    """A spec with rounding, grades, a correction and adjustments; on contract points if `is_absolute`."""
    rng = np.random.default_rng(seed)
    decided = {"period": "2024", "reason": "decided"}
    settings = {
        "indicators": directions,
        "decimals": int(rng.integers(3)),
        "grades": {"by": "points" if is_absolute else "score", "levels": {"A": 80, "B": 65, "C": 0}},
        "corrections": [{"entity": "S001", "indicator": "a", "value": 31, **decided}],
        "adjustments": [
            {"entity": "S002", "points": float(rng.uniform(-30, 30)), **decided},
            {"entity": "S003", "grade": "B", **decided},
            {"entity": "S004", "exclude": True, **decided},
        ],
    }
    if is_absolute:
        scales = {"positive": {26: 0, 30: 80, 34: 100}, "negative": {26: 100, 30: 80, 34: 0}}
        settings["indicators"] = {
            name: {"direction": way, "points": scales[way]} for name, way in directions.items()
        }
        settings |= {"method": "manual", "weights": {name: rng.uniform(1, 3) for name in directions}}
        settings["aggregation"] = str(rng.choice(["sum", "geometric", "topsis"]))
    return settings


@pytest.mark.costly_cases
@pytest.mark.parametrize("is_absolute", [False, True])
def test_under_the_rules_of_a_review_parts_add_up_and_ranks_and_grades_follow_what_is_shown(
    table, is_absolute
):
    frame, directions = table
    settings = review_of(directions, len(frame), is_absolute)
    result = eigenrank.evaluate(frame, spec_for(frame, **settings), "2024")
    ranked = result.ranking.dropna(subset="rank").set_index("entity").sort_index()
    assert_allclose(result.contributions.groupby("entity")["contribution"].sum(), ranked["score"], atol=1e-9)
    assert ranked.eval("rank_low <= rank <= rank_high and 0 <= grade_chance <= 1").all()
    shown = ranked["points" if is_absolute else "score_100"]
    assert ranked["rank"].tolist() == shown.rank(method="min", ascending=False).tolist()
    grades = pd.Series(np.select([shown >= 80, shown >= 65], ["A", "B"], "C"), shown.index)
    assert ranked["grade"].to_dict() == grades.to_dict() | {"S003": "B"}
    if is_absolute:
        few = eigenrank.evaluate(frame.head(12), spec_for(frame, **settings), "2024")
        assert_allclose(by_entity(few, "points").dropna(), shown.head(11))
