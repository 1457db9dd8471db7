"""The monitor's mathematics, through the Python API."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.decomposition import PCA, KernelPCA
from sklearn.preprocessing import RobustScaler
from statsmodels.tsa.api import VAR, acf, pacf

import eigenrank
from eigenrank.methods.series.kernel import KernelPca

from helpers import plant

NORMAL = plant(3_000)
TRAIN, LATER = NORMAL[:1_000], NORMAL[1_000:]


def fit(frame=TRAIN, **settings):
    return eigenrank.fit_monitor(frame, {"time": "time", **settings})


def codes(model):
    return set(model.findings["code"])


def lagged(frame, lags):
    return pd.concat([frame[list("abcde")].shift(lag) for lag in range(lags + 1)], axis=1).to_numpy()[lags:]


def test_t2_spe_and_their_textbook_limits_agree_with_scikit_learn():
    rows, textbook = lagged(TRAIN, 2), {"limits": "theory", "alarm": "t2_or_spe", "smoothing": 1}
    mean, deviation, n = rows.mean(axis=0), rows.std(axis=0, ddof=1), len(rows)
    pca, new = PCA(4).fit((rows - mean) / deviation), (lagged(LATER, 2) - mean) / deviation
    scored = fit(lags=2, components=4, **textbook).score(LATER)
    assert scored["alarm"].isna().tolist() == [True, True] + [False] * 1_998
    scored = scored[2:]
    assert_allclose(scored["t2"], (pca.transform(new) ** 2 / pca.explained_variance_).sum(axis=1))
    assert_allclose(scored["spe"], ((new - pca.inverse_transform(pca.transform(new))) ** 2).sum(axis=1))
    assert_allclose(scored["t2_limit"], 4 * (n * n - 1) / (n * (n - 4)) * stats.f.isf(0.01, 4, n - 4))
    rest = PCA().fit((rows - mean) / deviation).explained_variance_[4:]
    # Jackson and Mudholkar give an approximation.
    simulated = np.random.default_rng(0).chisquare(1, (400_000, len(rest))) @ rest
    assert_allclose(scored["spe_limit"], np.quantile(simulated, 0.99), rtol=0.1)
    assert scored["alarm"].tolist() == scored.eval("t2 > t2_limit or spe > spe_limit").tolist()


def test_the_residual_and_combined_statistics_are_mahalanobis_distances():
    def distances(rows):
        return np.einsum(
            "ij,jk,ik->i", rows - rows.mean(axis=0), np.linalg.inv(np.cov(rows.T)), rows - rows.mean(axis=0)
        )

    for alarm, rows in (
        ("residual", VAR(TRAIN[list("abcde")].to_numpy()).fit(2).resid),
        ("combined", lagged(TRAIN, 2)),
    ):
        assert_allclose(
            fit(lags=2, alarm=alarm, smoothing=1, drift="alarm").score(TRAIN)["statistic"][2:],
            distances(rows),
            rtol=1e-3,
        )


def test_smoothing_is_an_ewma_and_the_all_clear_is_bounded():
    frame = LATER.copy()
    frame.loc[2_000:2_049, "a"] += 1e6
    raw, smoothed = (fit(lags=1, smoothing=weight).score(frame) for weight in (1, 0.2))
    assert_allclose(
        smoothed["statistic"][200:1_000], raw["statistic"].ewm(alpha=0.2, adjust=False).mean()[200:1_000]
    )
    assert smoothed["alarm"].loc[2_000:2_050].all()
    assert not smoothed["alarm"].loc[2_051:2_065].all()


@pytest.mark.costly_cases
@pytest.mark.parametrize("alarm", ["residual", "combined", "t2_or_spe"])
@pytest.mark.parametrize(
    ("model", "scaling"),
    [
        ("dpca", "zscore"),
        ("dpca", "robust"),
        ("dpca", "iqr"),
        ("pca", "zscore"),
        ("dipca", "zscore"),
        ("kpca", "zscore"),
    ],
)
def test_every_model_and_rule_keeps_its_false_alarm_rate_and_finds_a_bias(model, scaling, alarm):
    frame = plant(9_000, seed=1)
    fitted = fit(frame[:3_000], model=model, alarm=alarm, scaling=scaling, false_alarm_rate=0.02)
    # Each of two charts has the rate.
    expected = 0.04 if alarm == "t2_or_spe" else 0.02
    assert expected / 5 < fitted.score(frame[3_000:])["alarm"].mean() < 2 * expected
    assert fitted.score(frame[3_000:4_000].eval("c = c + 15"))["alarm"].mean() > 0.9


def test_kernel_pca_is_close_to_scikit_learns_exact_one():
    rows = stats.zscore(TRAIN[["a", "b"]].to_numpy())
    kernel = KernelPca.of(rows, 3, 100)
    exact = KernelPCA(3, kernel="rbf", gamma=1 / kernel.width).fit_transform(rows)
    assert_allclose(kernel.measure(rows)[:, 0], (exact**2 / exact.var(axis=0, ddof=1)).sum(axis=1), rtol=1e-3)


def test_a_kernel_sees_a_broken_curve_that_a_linear_model_cannot():
    rng = np.random.default_rng(0)
    angle = rng.uniform(0, 2 * np.pi, 2_000)
    ring = pd.DataFrame(
        np.c_[np.cos(angle), np.sin(angle)] + 0.03 * rng.normal(size=(2_000, 2)), columns=["a", "b"]
    )
    ring["time"] = ring.index
    rates = [
        fit(ring, model=model, lags=0).score(ring.eval("a = a / 2\nb = b / 2"))["alarm"].mean()
        for model in ("kpca", "dpca")
    ]
    assert rates[0] > 0.95 > 0.05 > rates[1]


def test_the_evidence_for_lags_agrees_with_statsmodels_and_finds_a_known_order():
    rng, values = np.random.default_rng(0), np.zeros((3_000, 2))
    for row in range(3, len(values)):
        values[row] = 0.7 * values[row - 3, ::-1] + rng.normal(size=2)
    model = fit(pd.DataFrame(values, columns=["a", "b"]).assign(time=range(3_000)))
    assert model.lags == 3
    own = model.autocorrelations.query("variable == 'a'")
    assert_allclose(own["acf"], acf(values[:, 0], nlags=20)[1:], atol=1e-10)
    assert_allclose(own["pacf"], pacf(values[:, 0], 20, "ldb")[1:], atol=1e-10)
    assert_allclose(
        np.diff(model.lag_choice["bic"]), np.diff(VAR(values).select_order(5).ics["bic"]), atol=1e-4
    )


def test_lags_never_outgrow_the_rows_and_too_few_rows_are_refused():
    assert fit(plant(100, 15)).lags == 1
    with pytest.raises(
        eigenrank.InputError, match=r"15 variables with 5 lags needs \d+ normal training rows"
    ):
        fit(plant(100, 15), lags=5)


def test_labels_keep_faults_out_of_the_fit_and_choose_the_lags():
    frame = NORMAL.assign(state="ok")
    # The sensor keeps its distribution but loses its memory, which only lags can show.
    frame.loc[2_500:, [*"abcde"]] = frame.loc[2_500:, [*"abcde"]].sample(frac=1, random_state=0).to_numpy()
    frame.loc[2_500:, "state"] = "shuffled"
    model = fit(frame, labels="state")
    missed = model.lag_choice.set_index("lags")["missed_alarms"]
    assert missed[0] > 0.8 > 0.6 > missed[model.lags]
    assert_allclose(
        model.score(LATER)["statistic"], fit(frame[:2_500], lags=model.lags).score(LATER)["statistic"]
    )


def test_scoring_never_looks_ahead_and_no_window_spans_a_long_gap():
    frame = LATER.reset_index(drop=True)[:300].drop(range(200, 220))
    frame.loc[50:51, "a"], frame.loc[100:109, "b"] = np.nan, np.nan
    model = fit(lags=2)
    scored = model.score(frame)
    assert scored.index[scored["alarm"].isna()].tolist() == [0, 1, 220, 221]
    assert_allclose(scored["statistic"][:52], model.score(frame[:52].ffill())["statistic"])


def test_short_gaps_are_interpolated_in_training():
    frame = TRAIN.copy()
    frame.loc[frame.index % 50 == 7, "a"] = np.nan
    assert_allclose(
        fit(frame, lags=1).score(LATER)["t2"], fit(frame.interpolate(), lags=1).score(LATER)["t2"]
    )


def test_rows_come_back_in_their_own_order_however_they_are_shuffled_or_repeated():
    model, frame = fit(), pd.concat([LATER, LATER[5:9]]).sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(model.score(frame), model.score(LATER).loc[frame.index])
    assert {"unsorted_times", "duplicate_times"} <= codes(fit(frame))


def test_the_hour_that_a_clock_change_repeats_is_kept_apart_in_rows_that_are_newest_first():
    instants = pd.date_range("2025-10-25", periods=1_000, freq="5min", tz="Europe/Berlin")
    model = fit(TRAIN.assign(time=instants), timezone="Europe/Berlin")
    backwards = model.score(TRAIN.assign(time=instants.tz_localize(None))[::-1])
    assert_allclose(backwards["statistic"][::-1], model.score(TRAIN.assign(time=instants))["statistic"])


def test_the_hour_that_a_clock_change_repeats_is_kept_apart_given_the_zone():
    instants = pd.date_range("2025-10-25", periods=1_000, freq="5min", tz="Europe/Berlin")
    expected = fit(TRAIN.assign(time=instants), timezone="Europe/Berlin")
    for written in (instants.tz_localize(None), instants.astype(str)):
        model = fit(TRAIN.assign(time=written), timezone="Europe/Berlin")
        assert_allclose(
            model.score(TRAIN.assign(time=written))["statistic"],
            expected.score(TRAIN.assign(time=instants))["statistic"],
        )
    assert "duplicate_times" in codes(fit(TRAIN.assign(time=instants.tz_localize(None))))


@pytest.mark.parametrize(
    ("frame", "code"),
    [
        (TRAIN.assign(z=4.0), "constant_variable"),
        (TRAIN.assign(a=TRAIN["a"].where(~TRAIN.index.isin(range(300, 360))).ffill()), "stuck_sensor"),
        (
            TRAIN.assign(a=TRAIN["a"].astype(str).mask(TRAIN.index % 100 == 5, "Scan Timeout")),
            "text_in_numbers",
        ),
        (TRAIN[np.random.default_rng(0).random(1_000) < 0.7], "uneven_sampling"),
        (TRAIN.assign(a=TRAIN["a"] + 500 * (TRAIN.index == 321)), "spikes_in_training"),
    ],
)
def test_blemished_training_data_gives_a_finding_and_a_model_that_still_works(frame, code):
    model = fit(frame)
    assert code in codes(model)
    assert model.variables == list("abcde")
    assert model.score(LATER)["alarm"].mean() < 0.04
    assert model.score(LATER.eval("a = a + 12"))["alarm"].mean() > 0.9


def test_robust_scaling_is_compared_with_z_scores():
    spiky = TRAIN["a"] / 100 + 9 * (np.random.default_rng(0).random(1_000) < 0.3)
    assert "scaling_matters" in codes(fit(TRAIN.assign(z=spiky)))
    assert "scaling_matters" not in codes(fit())


def test_a_wandering_sensor_is_followed_unless_the_spec_wants_alarms():
    frame = NORMAL.assign(z=np.cumsum(np.random.default_rng(0).normal(0.05, 0.1, 3_000)) + NORMAL["a"] / 10)
    followed, watched = (fit(frame[:1_000], drift=drift) for drift in ("follow", "alarm"))
    assert followed.findings.query("code == 'drift_in_training'")["indicator"].tolist() == ["z"]
    frame.loc[2_500:, "z"] += 20
    assert followed.score(frame)["alarm"][1_000:2_500].mean() < 0.03
    assert followed.score(frame)["alarm"][2_500]
    assert "expect alarms" in watched.findings.query("code == 'drift_in_training'")["message"].item()


@pytest.mark.parametrize("value", [-999, 3.4e38])
@pytest.mark.parametrize("count", [1, 150])
def test_a_placeholder_in_training_does_not_blind_the_monitor_to_its_variable(value, count):
    frame = plant(3_000)
    frame.loc[np.random.default_rng(0).choice(2_000, count, replace=False), "c"] = value
    frame.loc[2_500:, "c"] += 4
    alarms = eigenrank.fit_monitor(frame[:2_000], {"time": "time"}).score(frame)["alarm"]
    assert alarms[2_010:2_500].mean() < 0.03
    assert alarms[2_500:].mean() > 0.95


def test_iqr_scaling_is_scikit_learns_robust_scaler():
    rows = RobustScaler(unit_variance=True).fit_transform(TRAIN[list("abcde")])
    expected = np.linalg.eigvalsh(rows.T @ rows / (len(rows) - 1))[::-1]
    assert_allclose(fit(model="pca", scaling="iqr").components["eigenvalue"], expected)


def test_scores_loadings_and_explained_variance_agree_with_scikit_learn():
    rows, model = stats.zscore(lagged(TRAIN, 1), ddof=1), fit(lags=1, components=3)
    pca = PCA(3).fit(rows)
    assert_allclose(model.components["share"][:3], pca.explained_variance_ratio_)
    loadings = model.loadings.pivot(index="component", columns=["lag", "variable"], values="loading")
    assert_allclose(loadings, pca.components_, atol=1e-9)
    assert_allclose(model.score(TRAIN)[["pc1", "pc2", "pc3"]][1:], pca.transform(rows), atol=1e-9)
