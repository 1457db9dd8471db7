"""A large source, which DuckDB filters and adds up, gives what reading all of its rows gives."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import eigenrank
from eigenrank.sources import condensing
from eigenrank.tasks import ingest, load_spec, validate

INDICATORS = {
    "mean": {"column": "a"},
    "total": {"column": "b", "aggregate": "sum"},
    "gappy_total": {"column": "gappy", "aggregate": "sum"},
    "ratio": {"column": "gappy", "aggregate": "sum", "denominator": "b"},
    "ratio_of_medians": {"column": "a", "aggregate": "median", "denominator": "b"},
    "weighted": {"column": "gappy", "aggregate": "weighted_mean", "weight_by": "b"},
    "p90": {"column": "gappy", "aggregate": "p90"},
    "least": {"column": "late", "aggregate": "min"},
    "complaints": {"column": "note", "aggregate": "count", "denominator": "a"},
}


def orders(n=6_000):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"a": 1e9 + rng.normal(size=n), "b": rng.integers(1, 50, n), "late": rng.random(n) > 0.01}
    )
    return frame.assign(
        supplier=rng.integers(30, size=n).astype(str),
        name=lambda rows: "Firm " + rows["supplier"],
        region=rng.choice(["north", "south"], n),
        day=pd.Timestamp("2023-01-01", tz="UTC") + pd.to_timedelta(rng.integers(729 * 24, size=n), "h"),
        gappy=np.where(rng.random(n) < 0.05, np.nan, rng.lognormal(size=n)),
        note=rng.choice(["late", " ", None], n),
    )


def spec_of(project, frame, **settings):
    settings = {
        "entity": {"id": "supplier", "label": "name"},
        "period": {"column": "day", "frequency": "quarter"},
        "timezone": "Asia/Shanghai",
        "group": "region",
        "aggregate": "mean",
        "gates": {"b": {"min": 0}},
        "exclude": {"Firm 3": "closed", "nobody": "a slip"},
        "missing": "previous",
    } | settings
    project.load(frame)
    indicators = {name: {"direction": "positive", **each} for name, each in INDICATORS.items()}
    return load_spec(
        settings | {"source": {"database": project.source, "table": "kpis"}, "indicators": indicators}
    )


def both_ways(spec, monkeypatch):
    whole = ingest(spec, ["2023Q2"])
    monkeypatch.setattr(condensing, "LEAST_ROWS", 0)
    condensed = ingest(spec, ["2023Q2"])
    assert list(condensed.positions) == list(whole.positions)
    expected, found = (validate(each, "2023Q2", spec) for each in (whole, condensed))
    for name in ("entities", "values", "standard_errors", "gate_values", "carried", "findings"):
        tolerance = 1e-6 if name in ("standard_errors", "carried") else 1e-13
        assert_frame_equal(getattr(found, name), getattr(expected, name), rtol=tolerance, atol=0)
    return condensed


def test_the_database_adds_up_every_kind_of_value_in_the_periods_that_are_looked_at(project, monkeypatch):
    source = both_ways(spec_of(project, orders()), monkeypatch)
    assert [len(rows) for rows in source.positions.values()] == [60] * 4 + [0] * 4


def test_rules_still_see_single_rows_of_those_periods(project, monkeypatch):
    rule = {"type": "expect_column_values_to_not_be_null", "column": "gappy", "severity": "warning"}
    source = both_ways(spec_of(project, orders(), expectations=[rule]), monkeypatch)
    assert 2_500 < len(source.rows) < 3_500


@pytest.mark.parametrize(
    ("column", "cell"), [("region", "North"), ("region", "north "), ("name", "Another name"), ("gappy", 1e80)]
)
def test_an_irregular_source_gives_the_same(project, monkeypatch, column, cell):
    frame = orders()
    frame.loc[frame["day"].dt.strftime("%Y-%m").eq("2023-05").idxmax(), column] = cell
    assert not both_ways(spec_of(project, frame), monkeypatch).totals


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("supplier", None, "row 5001: no supplier"),
        ("day", None, "first in row 5001"),
        ("gappy", np.inf, "cannot be read as numbers"),
        ("b", -1, "is a weight, and is below 0"),
    ],
)
def test_a_bad_cell_is_still_named(project, monkeypatch, column, cell, message):
    frame = orders()
    frame.loc[5_000, "day"] = pd.Timestamp("2023-05-01", tz="UTC")
    frame.loc[5_000, column] = cell
    monkeypatch.setattr(condensing, "LEAST_ROWS", 0)
    spec = spec_of(project, frame)
    with pytest.raises(eigenrank.InputError, match=message):
        validate(ingest(spec, ["2023Q2"]), "2023Q2", spec)
