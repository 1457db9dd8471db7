"""The entropy table, classic TOPSIS, themes, coupling and obstacle degrees, against other implementations."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pymcdm import methods, normalizations
from scipy import stats
from skcriteria import mkdm
from skcriteria.agg.topsis import TOPSIS
from skcriteria.preprocessing.scalers import VectorScaler

import eigenrank
from eigenrank.spec.fingerprints import baseline_key, method_key
from eigenrank.tasks import load_spec

from helpers import NO_REFITS, by_entity, evaluate, findings, quarters, spec_for, suppliers

PANEL = quarters("2024Q1", "2024Q2", "2024Q3", n=20, p=5)
ORIENTED = PANEL[list("abcde")].assign(b=-PANEL["b"])
UNIT = (ORIENTED - ORIENTED.min()) / (ORIENTED.max() - ORIENTED.min())
ENTROPY = stats.entropy(UNIT, base=len(UNIT))
WEIGHTS = pd.Series((1 - ENTROPY) / (1 - ENTROPY).sum(), UNIT.columns)
SETS = {"x": ["a", "b"], "y": ["c", "d"], "z": ["e"]}
POOLED = {"indicators": {"b": "negative"}, "method": "entropy", "baseline": "pooled"}
OFFERS = pd.DataFrame(
    {"supplier": ["Alder", "Birch", "Cedar", "Dunmore"], "p": [100, 104, 110, 102], "q": [60, 75, 90, 70]}
)
BY_TOPSIS = {"indicators": {"p": "negative"}, "method": "equal", "aggregation": "topsis"}


def in_panel_order(rows):
    return rows.sort_values(["period", "entity"], kind="stable")


def scores_of(members):
    return UNIT[members] @ WEIGHTS[members] / WEIGHTS[members].sum()


@pytest.mark.parametrize("grouping", [{}, {"themes": SETS}, {"dimensions": SETS}])
def test_e_and_d_are_those_of_the_pooled_panel(grouping):
    weights = evaluate(PANEL, **POOLED, **grouping, **NO_REFITS).weights
    assert_allclose(weights["entropy"], np.tile(ENTROPY, 3))
    assert_allclose(weights["divergence"], np.tile(1 - ENTROPY, 3))


def test_only_the_entropy_method_has_an_entropy_and_a_constants_is_1():
    dimensions = {"x": {"members": ["a", "b"], "method": "entropy"}}
    weights = evaluate(suppliers().assign(b=3), method="equal", dimensions=dimensions, **NO_REFITS).weights
    assert weights["entropy"].isna().tolist() == [False, False, True, True]
    assert weights.loc[1, ["entropy", "divergence", "weight"]].tolist() == [1, 0, 0]


def test_themes_change_no_score_and_each_has_its_own():
    result = evaluate(PANEL, **POOLED, themes=SETS, **NO_REFITS)
    assert_allclose(in_panel_order(result.ranking)["score"], UNIT @ WEIGHTS)
    for name, rows in result.dimensions.groupby("dimension"):
        assert_allclose(in_panel_order(rows)["score"], scores_of(SETS[name]), atol=1e-12)


def test_each_way_with_costs_says_that_it_ran_and_has_the_other_as_a_variant():
    classic = evaluate(OFFERS, **BY_TOPSIS, costs="ideal")
    reflected = evaluate(OFFERS, **BY_TOPSIS, scaling="vector")
    assert_allclose(by_entity(classic), [0.1927, 0.5054, 0.8073, 0.3650], atol=5e-5)
    assert (by_entity(classic, "rank") + by_entity(reflected, "rank") == 5).all()
    for result, own, other, name in (
        (classic, "ideal", reflected, "reflect"),
        (reflected, "reflect", classic, "ideal"),
    ):
        assert_allclose(result.comparison.query(f"variant == 'costs_{name}'")["score"], by_entity(other))
        (message,) = findings(result, "topsis_costs")["message"]
        assert f"(costs: {own})" in message
        assert "4 of the 4 ranks" in message


@pytest.mark.filterwarnings("ignore:Although TOPSIS")
def test_classic_topsis_has_the_scores_of_pymcdm_and_the_ideals_of_scikit_criteria():
    frame, types = suppliers(30, 4, noise=3), np.array([1, -1, 1, -1])
    values, weights = frame[list("abcd")].to_numpy(), np.array([0.4, 0.3, 0.2, 0.1])
    result = evaluate(
        frame,
        indicators={"b": "negative", "d": "negative"},
        method="manual",
        weights=dict(zip("abcd", weights, strict=True)),
        aggregation="topsis",
        costs="ideal",
    )
    normed = VectorScaler("matrix").transform(mkdm(values, types, weights=weights))
    peer, weighted = TOPSIS().evaluate(normed).e_, normed.matrix.to_numpy() * weights
    assert_allclose(by_entity(result), peer.similarity)
    assert_allclose(result.topsis["to_best"], np.linalg.norm(weighted - peer.ideal, axis=1))
    assert_allclose(result.topsis["to_worst"], np.linalg.norm(weighted - peer.anti_ideal, axis=1))
    # Under min-max the two ways are one.
    alike = evaluate(
        frame,
        indicators={"b": "negative", "d": "negative"},
        method="equal",
        aggregation="topsis",
        costs="ideal",
        scaling="minmax",
    )
    expected = methods.TOPSIS(normalizations.minmax_normalization)(values, np.full(4, 0.25), types)
    assert_allclose(by_entity(alike), expected)
    assert findings(alike, "topsis_costs").empty


def test_coupling_on_paper():
    frame = pd.DataFrame(
        {"supplier": list("PQRST"), "a": [0.9, 0.2, 0.64, 0, 1], "b": [0.1, 0.8, 0.64, 0, 1]}
    )
    scale = {"direction": "positive", "goalposts": [0, 1]}
    settings = {
        "indicators": {"a": scale, "b": scale},
        "method": "equal",
        "dimensions": {"x": ["a"], "y": ["b"]},
    }
    rows = evaluate(frame, **settings, coupling=["x", "y"]).coupling
    assert_allclose(rows["coupling"], [0.6, 0.8, 1, 0, 1])
    assert_allclose(rows["development"], [0.5, 0.5, 0.64, 0, 1])
    assert_allclose(rows["coordination"], [0.3**0.5, 0.4**0.5, 0.8, 0, 1])
    assert rows["level"].tolist() == [6, 7, 9, 1, 10]
    assert rows["lagging"].fillna("").tolist() == ["y", "x", "", "", ""]
    stated = evaluate(frame, **settings, coupling={"x": 3, "y": 1}).coupling
    assert_allclose(stated["development"], [0.7, 0.35, 0.64, 0, 1])


@pytest.mark.costly_cases
@pytest.mark.parametrize("key", ["themes", "dimensions"])
def test_coupling_of_three_over_a_panel_has_ranges(key):
    rows = in_panel_order(evaluate(PANEL, **POOLED, **{key: SETS}, coupling=list(SETS)).coupling)
    scores = pd.DataFrame({name: scores_of(members) for name, members in SETS.items()})
    coupling = 3 * np.cbrt(scores.prod(axis=1)) / scores.sum(axis=1)
    assert_allclose(rows["coupling"], coupling, atol=1e-12)
    assert_allclose(rows["coordination"], np.sqrt(coupling * scores.mean(axis=1)), atol=1e-12)
    assert rows["lagging"].tolist() == scores.idxmin(axis=1).tolist()
    assert rows.eval("coordination_low <= coordination <= coordination_high").all()
    assert 0.005 < (rows["coordination_high"] - rows["coordination_low"]).median() < 0.1


@pytest.mark.slow
def test_a_score_beyond_the_baselines_is_not_coupled_and_the_remedy_works():
    frame = PANEL.copy()
    frame.loc[59, "e"] = 120
    settings = POOLED | {"themes": SETS, "coupling": ["x", "z"], **NO_REFITS}
    result = evaluate(frame, **settings | {"baseline": "2024Q1"})
    assert "S19" not in result.coupling.query("period == '2024-Q3'")["entity"].tolist()
    message = findings(result, "coupling_undefined")["message"].iloc[-1]
    assert all(words in message for words in ("from 0 to 1", "S19", "baseline: pooled"))
    assert len(evaluate(frame, **settings).coupling) == 60


def test_a_period_that_lacks_a_coupled_dimension_says_so():
    late = {"e": {"direction": "positive", "from": "2024Q2"}}
    result = evaluate(PANEL, indicators=late, method="equal", themes=SETS, coupling=["x", "z"], **NO_REFITS)
    assert result.coupling["period"].unique().tolist() == ["2024-Q2", "2024-Q3"]
    assert findings(result, "coupling_undefined")["period"].tolist() == ["2024-Q1"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"themes": SETS, "coupling": ["x", "y"]}, "scores from 0 to 1.*Set scaling: minmax"),
        ({"themes": SETS, "coupling": "x"}, "two or more"),
        ({"coupling": ["a", "b"]}, "neither a dimension nor a theme"),
        ({"themes": SETS, "dimensions": {"w": ["a"]}}, "not both"),
        ({"themes": {"x": ["a"], "y": ["a"]}}, "in x and in y"),
        ({"themes": {"x": ["aa"]}}, "not an indicator"),
        ({"themes": {"a": ["b"]}}, "an indicator too"),
        ({"costs": "ideal"}, "no effect without aggregation: topsis"),
    ],
)
def test_a_spec_that_cannot_be_followed_says_why(settings, message):
    with pytest.raises(eigenrank.SpecError, match=message):
        evaluate(PANEL, **settings)


def test_obstacle_degrees_of_a_panel_are_from_the_pooled_best():
    rows = evaluate(PANEL, **POOLED, **NO_REFITS).obstacles
    degrees = rows.pivot(index=["period", "entity"], columns="indicator", values="obstacle_degree")
    shortfalls = (1 - UNIT) * WEIGHTS
    assert_allclose(degrees, shortfalls.div(shortfalls.sum(axis=1), axis=0), atol=1e-12)


def test_an_entity_that_is_best_on_everything_has_no_obstacles():
    frame = suppliers(12, 2)
    frame.loc[0, ["a", "b"]] = frame[["a", "b"]].max()
    assert set(evaluate(frame, **NO_REFITS).obstacles["entity"]) == set(frame["supplier"][1:])


def test_the_new_keys_at_their_defaults_are_in_no_fingerprint_and_only_costs_is_a_change_of_method():
    plain = spec_for(PANEL, **POOLED, aggregation="topsis", scaling="vector")
    spec, grouped, classic = (
        load_spec(plain | more) for more in ({}, {"themes": SETS, "coupling": ["x", "y"]}, {"costs": "ideal"})
    )
    assert not {"themes", "coupling", "costs"} & json.loads(spec.as_stored()).keys()
    assert method_key(spec, "2024-Q1") == method_key(grouped, "2024-Q1") != method_key(classic, "2024-Q1")
    assert len({baseline_key(each, "2024-Q1") for each in (spec, grouped, classic)}) == 1
