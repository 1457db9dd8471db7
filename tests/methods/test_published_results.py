"""Results that other people computed."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import eigenrank

from helpers import by_entity, evaluate, findings, reference, suppliers


@pytest.fixture
def investment():
    frame = pd.read_csv(reference("investment/data.csv"))
    entity, *indicators = frame.columns
    return frame, {"entity": entity, "indicators": dict.fromkeys(indicators, "positive")}


@pytest.fixture
def heptathlon():
    frame = pd.read_csv(reference("heptathlon/data.csv"))
    entity, *events = frame.columns.drop("score")
    timed = ("hurdles", "run200m", "run800m")
    directions = {event: "negative" if event in timed else "positive" for event in events}
    return frame, {"entity": entity, "indicators": directions, "pca": {"sign": "largest"}}


def test_the_textbook_investment_example_is_reproduced(investment):
    frame, spec = investment
    result = eigenrank.evaluate(
        frame, spec | {"pca": {"components": 3, "sign": "largest", "denominator": "all"}}
    )
    expected = pd.read_csv(reference("investment/expected.csv"), index_col=0).sort_index()
    assert_allclose(by_entity(result), expected["score"], atol=1e-4)
    assert_allclose(result.components["eigenvalue"], [3.1343, 1.1683, 0.3502, 0.2258, 0.1213], atol=1e-4)
    assert_allclose(result.weights["coefficient"], [0.275, 0.371, -0.345, 0.262, -0.227], atol=1e-3)
    assert by_entity(result, "rank")["1984"] == by_entity(result, "rank")["2000"]
    assert findings(result, "negative_weight")["severity"].tolist() == ["warning"] * 2


def test_the_default_does_not_punish_what_the_textbook_does_and_keeps_its_ranking(investment):
    frame, spec = investment
    result = eigenrank.evaluate(frame, spec)
    textbook = eigenrank.evaluate(frame, spec | {"pca": {"sign": "largest"}})
    assert (result.weights["coefficient"] > 0).all()
    assert len(findings(eigenrank.evaluate(frame, spec | {"pca": {"sign": "auto"}}), "negative_weight")) == 2
    kept = result.comparison.query("variant == 'textbook'").set_index("entity")["score"].sort_index()
    assert_allclose(kept, by_entity(textbook))


def test_the_heptathlon_has_its_known_outlier_and_follows_the_official_points(heptathlon):
    frame, spec = heptathlon
    result = eigenrank.evaluate(frame, spec)
    official = frame.set_index(spec["entity"])["score"]
    assert by_entity(result).corr(official, method="spearman") == pytest.approx(0.977, abs=1e-3)
    assert findings(result, "mahalanobis_outlier")["entity"].str.startswith("Launa").any()


def test_the_heptathlon_without_launa_has_the_published_components(heptathlon):
    frame, spec = heptathlon
    (launa,) = (name for name in frame[spec["entity"]] if name.startswith("Launa"))
    result = eigenrank.evaluate(frame, spec | {"exclude": {launa: "a known outlier"}})
    assert_allclose(np.sqrt(result.components["eigenvalue"][:3]), [2.0793, 0.9482, 0.9109], atol=1e-4)


@pytest.mark.parametrize("shape", [(200, 8), (6, 15)], ids=["tall", "wide"])
@pytest.mark.parametrize("scaling", ["zscore", "minmax", "none"])
def test_components_and_scores_agree_with_scikit_learn(shape, scaling):
    frame = suppliers(*shape, noise=2)
    values, n = frame.iloc[:, 1:].to_numpy(), len(frame)
    scaled = {
        "zscore": StandardScaler().fit_transform(values) * np.sqrt((n - 1) / n),
        "minmax": MinMaxScaler().fit_transform(values),
        "none": values,
    }[scaling]
    pca = PCA(3, svd_solver="full").fit(scaled)
    result = evaluate(frame, scaling=scaling, pca={"components": 3, "sign": "largest"})
    assert_allclose(result.components["eigenvalue"][:3], pca.explained_variance_)
    assert_allclose(result.components["share"][:3], pca.explained_variance_ratio_)
    first = result.loadings.query("component <= 3")
    assert_allclose(first["eigenvector"], pca.components_.ravel(), atol=1e-9)
    assert_allclose(
        first["loading"], (pca.components_.T * np.sqrt(pca.explained_variance_)).T.ravel(), atol=1e-9
    )
    shares = pca.explained_variance_ / pca.explained_variance_.sum()
    assert_allclose(by_entity(result), scaled @ pca.components_.T @ shares, atol=1e-9)
