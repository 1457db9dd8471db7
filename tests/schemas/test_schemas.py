"""The pandera schemas that users hold their own frames to."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from pandera.errors import SchemaError, SchemaErrors
from pandera.pandas import Column

import eigenrank
from eigenrank.schemas import schema_of, source_schema
from eigenrank.schemas.results import RANKING
from eigenrank.schemas.views import RESULT_VIEWS
from eigenrank.tasks import load_spec

from helpers import NO_REFITS, evaluate, quarters, spec_for

FRAME = quarters("2024Q1", "2024Q2")


@pytest.fixture(scope="module")
def result():
    frame = FRAME.assign(region=["north", "south"] * 40)
    frame.loc[3, "a"] = None
    return evaluate(frame, group="region", dimensions={"cost": ["a", "b"]}, sensitivity={"draws": 2})


@pytest.mark.parametrize("view", RESULT_VIEWS)
def test_a_views_schema_has_real_columns_and_admits_the_apis_frame(result, view):
    schema, frame = schema_of(view), getattr(result, view)
    assert list(schema.columns) == list(frame)
    assert all(isinstance(column, Column) and column.description for column in schema.columns.values())
    assert len(schema.validate(frame)) == len(frame)


@pytest.mark.parametrize(
    ("view", "cells"),
    [
        ("ranking", {"rank_low": 30, "rank_high": 2}),
        ("ranking", {"score": np.nan}),
        ("ranking", {"status": "gated"}),
        ("ranking", {"status": "fine"}),
        ("ranking", {"ranked_count": 1}),
        ("ranking", {"score": np.inf}),
        ("weights", {"weight": 0.9}),
        ("components", {"cumulative": 0.0}),
        ("comparison", {"rank": 0}),
    ],
)
def test_a_row_that_breaks_an_identity_is_named(result, view, cells):
    damaged = getattr(result, view).copy()
    damaged.loc[5, list(cells)] = list(cells.values())
    with pytest.raises(SchemaErrors) as raised:
        schema_of(view).validate(damaged, lazy=True)
    assert 5 in raised.value.failure_cases["index"].tolist()


@pytest.mark.parametrize("view", ["ranking", "weights", "contributions", "verdicts"])
def test_a_repeated_row_breaks_the_key(result, view):
    frame = getattr(result, view)
    with pytest.raises(SchemaError, match="not unique"):
        schema_of(view).validate(pd.concat([frame, frame[:1]]))


@pytest.mark.parametrize("ids", ["S{:05}", "{0} and a long name {0}", "A long name, {:09}"])
def test_a_long_table_is_held_to_its_key_too(result, ids):
    ranking = result.ranking.query("is_latest")[RANKING.names].sample(3_000, replace=True, random_state=0)
    ranking = ranking.assign(entity=[*map(ids.format, range(2_999)), "Zed"])
    RANKING.validate(ranking)
    with pytest.raises(SchemaError, match="not unique"):
        RANKING.validate(pd.concat([ranking, ranking[5:6]]))


def test_a_steps_error_names_the_entity(result):
    ranking = result.ranking.query("is_latest")[RANKING.names].reset_index(drop=True)
    ranking.loc[7, "rank_low"] = 0
    with pytest.raises(SchemaError, match=f"(?s)rows of ranking are at fault.*{ranking['entity'][7]}"):
        RANKING.validate(ranking)


def test_a_rank_is_a_whole_number_in_any_type(result):
    ranking = result.ranking.astype({"rank_high": float})
    schema_of("ranking").validate(ranking)
    with pytest.raises(SchemaError, match="rank_high"):
        schema_of("ranking").validate(ranking.assign(rank_high=ranking["rank_high"] + 0.5))


def test_an_unknown_view_gets_a_suggestion():
    with pytest.raises(ValueError, match='Did you mean "ranking"'):
        schema_of("rankings")


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    ("rows", "settings", "is_valid"),
    [
        (FRAME, {}, True),
        (FRAME.astype({"a": int, "b": str}).assign(supplier=[*range(40)] * 2, extra="x"), {}, True),
        (FRAME.assign(a=FRAME["a"].shift()), {}, True),
        (pd.concat([FRAME, FRAME[:1]]), {"aggregate": "mean"}, True),
        (pd.concat([FRAME, FRAME[:1]]), {}, False),
        (FRAME.assign(a=["see note", *FRAME["a"][1:]]), {}, False),
        (FRAME.assign(a=[np.inf, *FRAME["a"][1:]]), {}, False),
        (FRAME.assign(supplier=[" ", *FRAME["supplier"][1:]]), {}, False),
        (FRAME.drop(columns="c"), {}, False),
        (FRAME.drop(columns="quarter"), {}, False),
        (FRAME.set_index("supplier"), {}, True),
        (FRAME, {"indicators": {"z": {"direction": "positive", "from": 2025}}}, True),
    ],
)
def test_the_source_schema_admits_what_an_evaluation_does(rows, settings, is_valid):
    spec = load_spec(spec_for(FRAME, **settings, **NO_REFITS))
    with nullcontext() if is_valid else pytest.raises(SchemaError):
        source_schema(spec).validate(rows)
    with nullcontext() if is_valid else pytest.raises(eigenrank.InputError):
        eigenrank.evaluate(rows, spec)
