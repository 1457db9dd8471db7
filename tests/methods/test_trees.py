import numpy as np
import pytest
from numpy.testing import assert_allclose

import eigenrank

from asem import evaluate_asem
from helpers import by_entity, evaluate, findings, reference, suppliers

FRAME = suppliers(60, 6, noise=1.5)


def test_the_documented_asem_example_gives_coinrs_published_scores():
    result = evaluate_asem(reference("asem/data.csv"), reference("asem/indicators.csv"))
    published = {"CHE": 68.38, "NLD": 64.82, "DNK": 64.80, "NOR": 64.47, "BEL": 63.54, "SWE": 63.00}
    assert result.ranking["entity"][:6].tolist() == list(published)
    assert_allclose(result.ranking["score"][:6], list(published.values()), atol=0.005)
    swiss = result.dimensions.query("entity == 'CHE'").set_index("dimension")["score"]
    assert_allclose(swiss[["Conn", "Sust"]], [62.79, 73.98], atol=0.005)
    assert len(findings(result, "winsorized"))


def test_an_indicator_too_skewed_for_five_points_is_logged():
    skewed = FRAME.assign(a=1.5 ** np.arange(60.0) ** 1.1 / 1e9)
    logged = skewed.assign(a=np.log(skewed["a"] - skewed["a"].min() + 0.01 * np.ptp(skewed["a"])))
    result = evaluate(skewed, skew="treat", indicators={"a": "negative"})
    assert findings(result, "logged")["indicator"].tolist() == ["a"]
    assert_allclose(by_entity(result), by_entity(evaluate(logged, indicators={"a": "negative"})))


def test_ahp_between_dimensions_and_a_method_within_each():
    dimensions = {
        "quality": {"members": list("abc"), "method": "pca"},
        "cost": {"members": list("def"), "method": "entropy"},
    }
    result = evaluate(FRAME, method="ahp", judgements={"quality": {"cost": 3}}, dimensions=dimensions)
    quality = evaluate(FRAME[["supplier", *"abc"]], scaling="minmax")
    cost = evaluate(FRAME[["supplier", *"def"]], method="entropy")
    assert_allclose(
        result.weights["weight"], [*0.75 * quality.weights["weight"], *0.25 * cost.weights["weight"]]
    )
    nodes = result.dimensions.pivot(index="entity", columns="dimension")
    assert_allclose(nodes["score"]["cost"], by_entity(cost))
    assert nodes["rank"]["quality"].tolist() == by_entity(quality, "rank").tolist()
    assert_allclose(by_entity(result), 0.75 * nodes["score"]["quality"] + 0.25 * nodes["score"]["cost"])


def test_a_geometric_mean_of_dimensions_three_levels_deep():
    dimensions = {"outer": ["inner", "c"], "inner": ["a", "b"], "rest": list("def")}
    result = evaluate(FRAME, method="equal", aggregation="geometric", dimensions=dimensions)
    unit = FRAME[list("abcdef")].apply(lambda column: (column - column.min()) / np.ptp(column))
    assert_allclose(by_entity(result), np.sqrt(unit.eval("((a + b) / 2 + c) / 2 * (d + e + f) / 3")))
    assert_allclose(result.weights["weight"], [1 / 8, 1 / 8, 1 / 4, 1 / 6, 1 / 6, 1 / 6])


def test_a_denominator_divides_and_a_zero_one_is_refused():
    frame, per_head = (
        FRAME.assign(staff=np.arange(1, 61)),
        {"a": {"direction": "positive", "denominator": "staff"}},
    )
    assert_allclose(
        by_entity(evaluate(frame, indicators=per_head)), by_entity(evaluate(frame.eval("a = a / staff")))
    )
    with pytest.raises(eigenrank.InputError, match='supplier "S00", a / staff'):
        evaluate(frame.eval("staff = staff - 1"), indicators=per_head)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dimensions": {"x": ["a", "y"], "y": ["b", "x"]}}, "in a circle"),
        ({"dimensions": {"x": ["a"], "y": ["a"]}}, '"a" is in x and in y'),
        ({"dimensions": {"cost": ["a"], "y": ["kost"]}}, 'Did you mean "cost"'),
        ({"dimensions": {f"d{k}": [f"d{k + 1}" if k < 11 else "a"] for k in range(12)}}, "more than 10 deep"),
        ({"method": "entrophy"}, 'Did you mean "entropy"'),
        ({"method": "manual", "weights": {"a": 1}}, "give one to b, c"),
        ({"weights": {"a": 1}}, "no effect without method: manual"),
    ],
)
def test_a_tree_or_weights_that_make_no_sense_are_refused(settings, message):
    with pytest.raises(eigenrank.SpecError, match=message):
        evaluate(FRAME, **settings)
