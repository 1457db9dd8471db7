import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy import stats
from sklearn.decomposition import PCA

from eigenrank.methods import draws
from eigenrank.methods.model import fit
from eigenrank.methods.moments import Sample
from eigenrank.methods.ranks import rank
from eigenrank.methods.recipe import Recipe

from helpers import by_entity, evaluate, suppliers

SCALERS = {
    "zscore": lambda kept: (kept.mean(axis=0), kept.std(axis=0, ddof=1)),
    "minmax": lambda kept: (kept.min(axis=0), np.ptp(kept, axis=0)),
    "robust": lambda kept: (np.median(kept, axis=0), stats.median_abs_deviation(kept, scale="normal")),
    "vector": lambda kept: (0, np.linalg.norm(kept, axis=0)),
    "none": lambda kept: (0, 1),
}


def fast_ranks(values, recipe, dropped):
    sample = Sample.of(values)
    return draws.rank_batches(draws.refit(sample, recipe, dropped), sample)[0]


def naive_ranks(values, dropped, scaling, sign):
    kept = np.delete(values, dropped, axis=0)
    centre, spread = SCALERS[scaling](kept)
    pca = PCA(0.85, svd_solver="full").fit((kept - centre) / spread)
    vectors = {
        "largest": pca.components_,
        "absolute": np.abs(pca.components_),
        "sum": pca.components_ * np.sign(pca.components_.sum(axis=1, keepdims=True)),
    }[sign]
    return stats.rankdata(-((values - centre) / spread) @ vectors.T @ pca.explained_variance_, method="min")


@pytest.mark.parametrize("sign", ["largest", "sum", "absolute"])
@pytest.mark.parametrize("scaling", SCALERS)
@pytest.mark.parametrize("n", [12, 150])
def test_fast_refits_equal_naive_ones(n, scaling, sign):
    values = np.asfortranarray(suppliers(n, 6, noise=2).iloc[:, 1:])
    dropped = draws.draw_dropped(n, 20, 0.1, seed=3)
    expected = [naive_ranks(values, rows, scaling, sign) for rows in dropped]
    assert_array_equal(fast_ranks(values, Recipe(scaling, sign=sign), dropped), expected)


def test_threaded_refits_equal_naive_ones():
    values = np.asfortranarray(suppliers(30_000, 20, noise=2).iloc[:, 1:])
    dropped = draws.draw_dropped(len(values), 9, 0.1, seed=3)
    fast = fast_ranks(values, Recipe(components=0.85, sign="absolute"), dropped)
    assert_array_equal(fast, [naive_ranks(values, rows, "zscore", "absolute") for rows in dropped])


def test_dropping_the_row_that_holds_nearly_all_of_a_variance_loses_no_digits():
    values = np.array(suppliers(15, 4, noise=2).iloc[:, 1:], order="F")
    values[0, 0] = 1e9
    fast = fast_ranks(values, Recipe(sign="absolute"), np.array([[0], [1]]))
    assert_array_equal(fast[0], naive_ranks(values, [0], "zscore", "absolute"))


def test_ranges_are_the_5th_and_95th_percentiles():
    refitted = np.tile(np.arange(1, 102, dtype=np.int32)[:, None], 3)
    refits = draws.summarize_draws(np.array([50, 1, 101]), refitted)
    assert refits.rank_low.tolist() == [6, 1, 6]
    assert refits.rank_high.tolist() == [96, 96, 101]


def test_few_entities_are_left_out_one_at_a_time():
    assert evaluate(suppliers(12), robustness={"vary": ["entities"]}).verdicts["refits"].item() == 12


def test_the_seed_fixes_the_ranges():
    frame = suppliers(100, noise=2)
    ranges = [
        by_entity(evaluate(frame, robustness={"seed": seed, "resamples": 20}), "rank_high")
        for seed in (1, 1, 2)
    ]
    assert ranges[0].equals(ranges[1])
    assert not ranges[0].equals(ranges[2])


def test_without_refits_there_are_no_ranges():
    assert evaluate(suppliers(), robustness={"resamples": 0}).ranking["rank_low"].isna().all()


def test_scores_equal_but_for_rounding_share_the_lower_rank():
    assert rank(np.array([0.1 + 0.2, 5.0, 0.3, -1.0, 0.3 + 1e-9])).tolist() == [3, 1, 3, 5, 2]


def test_a_clear_order_is_stable_and_a_small_sample_is_for_reference_only():
    assert evaluate(suppliers(200, noise=0.3)).verdicts["verdict"].item() == "stable"
    small = evaluate(suppliers(11, noise=0.3)).verdicts.iloc[0]
    assert small["verdict"] == "reference_only"
    assert "11 entities for 4 indicators: reliable weights need" in small["reasons"]


@pytest.mark.parametrize("method", ["distinct", "pca", "critic", "entropy"])
def test_a_table_of_more_indicators_than_entities_gets_the_same_refits_from_its_rows(method):
    values = np.random.default_rng(0).lognormal(size=(12, 120)) + np.arange(12)[:, None]
    values[:, 5] = 1
    sample, recipe = Sample.of(values), Recipe(method=method, formula="textbook", sign="largest")
    dropped = np.array([[0, 3], [7, 11]])
    expected = fit(sample.without(dropped), recipe).scores(sample)
    assert_allclose(fit(sample.subsets(dropped), recipe).scores(sample), expected, atol=1e-10)


@pytest.mark.parametrize(
    "settings", [{}, {"method": "entropy", "aggregation": "topsis"}, {"dimensions": {"cost": ["a", "b"]}}]
)
def test_the_size_of_the_blocks_changes_no_result(monkeypatch, settings):
    frame = suppliers(300, noise=2).round()
    frame.loc[7, "a"] = 190
    whole = evaluate(frame, robustness={"resamples": 40}, **settings)
    monkeypatch.setattr("eigenrank.methods.arrays._BLOCK_CELLS", 700)
    monkeypatch.setattr("eigenrank.methods.arrays._THREADED_CELLS", 0)
    in_blocks = evaluate(frame, robustness={"resamples": 40}, **settings)
    for name in ("ranking", "contributions", "comparison", "component_scores"):
        assert_frame_equal(*(getattr(each, name).drop(columns="run_id") for each in (in_blocks, whole)))
