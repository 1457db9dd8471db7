"""The default monitor and factor analysis on public data, against the goals set for them."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.multivariate.pca import PCA

import eigenrank
from eigenrank.methods.series.dynamic_factors import bai_ng
from eigenrank.methods.series.transforms import TRANSFORMS

import plants
from helpers import reference


@pytest.mark.slow
def test_tennessee_eastman_and_skab():
    plant = plants.tennessee_eastman(reference("tennessee_eastman"), {})
    assert plant["false"] <= 0.015
    assert plant["all"] >= 0.82
    assert plants.skab(reference("skab"), {})["f1"] >= 0.80


def test_a_turbine_has_few_false_alarms_and_a_slow_ramp_in_it_is_marked_as_drift():
    found = plants.turbine(reference("gas_turbine"), {})
    assert max(found["90 days"], found["year"]) <= 0.03
    assert found["ramp"] >= 0.8


@pytest.mark.parametrize(("decimals", "rows"), [(2, 0.85), (99, 0.75)])
def test_every_attack_on_a_water_network_is_found_even_if_its_readings_lose_decimals(decimals, rows):
    found = plants.batadal(reference("batadal"), {}, decimals)
    assert found["false"] <= 0.03
    assert (found["attacks"], found["rows"] >= rows) == (7, True)


def test_an_unsteady_platform_is_told_what_it_would_miss_and_its_fault_is_blamed_on_its_tags():
    model, readings = plants.bibmon_model(reference("bibmon"), {})
    assert model.findings["message"].str.contains(r"Small faults may go unseen.*tag\d").any()
    scored = model.score(readings).set_index("time")
    assert scored["2018-01-02 06:00":"2018-01-02 09:01"]["alarm_kind"].notna().mean() > 0.5
    assert (model.tags["detectable_step"] <= 5 * model.tags["deviation"]).sum() >= 0.8 * model.tags[
        "mean"
    ].count()


@pytest.mark.slow
def test_a_fault_planted_in_a_real_sensor_is_blamed_on_it():
    outcomes = plants.planted_faults(*plants.turbine_years(reference("gas_turbine")), "hour", trials=1)
    assert outcomes["found"].mean() >= 0.85
    assert outcomes.query("found")["first"].mean() >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("is_tabled", [True, False])
def test_fred_md_keeps_every_series_and_year_and_has_as_many_factors_as_its_authors_find(is_tabled):
    folder = reference("fred_md")
    table = {"transform_table": folder / "transforms.csv"} if is_tabled else {}
    found = eigenrank.find_factors(pd.read_parquet(folder / "series.parquet"), {"time": "month", **table})
    series = found.series.set_index("variable")
    assert len(series) == 122
    assert found.factors["time"].min().year == 1959
    assert 6 <= found.shares["retained"].sum() <= 8
    assert series.loc["ICSA", "role"] != "trailing"
    codes = pd.read_csv(folder / "transforms.csv").set_index("series")["code"]
    agreed = series["transform"].map(lambda name: list(TRANSFORMS).index(name) + 1).eq(codes).mean()
    assert agreed >= (1 if is_tabled else 0.55)
    assert not found.findings["message"].str.contains("sensor|BIC suggests").any()


def test_bai_and_ngs_criterion_agrees_with_statsmodels():
    growth = (
        np.log(
            pd.read_parquet(reference("fred_md") / "series.parquet")[12:700]
            .iloc[:, 1:]
            .loc[:, lambda rows: (rows > 0).all()]
        )
        .diff()
        .dropna()
    )
    own = PCA(growth.to_numpy(), 20)
    assert bai_ng(growth.to_numpy()) == own.ic[:, 1].argmin()
