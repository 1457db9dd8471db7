"""Who is the same entity, and how its rank has changed."""

import unicodedata

import duckdb
import numpy as np
import pandas as pd
import pytest

from helpers import evaluate, findings, quarters, suppliers


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    "other", ["café nord", "Café  Nord", "Café\u00a0Nord", unicodedata.normalize("NFD", "Café Nord")]
)
def test_another_spelling_is_the_same_entity_unless_names_are_exact(other):
    frame = quarters("2024Q1", "2024Q2")
    frame.loc[[4, 44], "supplier"] = "Café Nord", other
    result = evaluate(frame)
    assert result.ranking["entity"].nunique() == 40
    assert result.ranking.query("is_latest")["rank_change"].count() == 40
    assert "read as one" in findings(result, "name_spellings")["message"].iloc[-1]
    assert evaluate(frame, entity={"id": "supplier", "exact": True}).ranking["entity"].nunique() == 41


def test_spellings_with_rows_of_their_own_in_one_period_stay_apart_with_a_finding():
    frame = suppliers()
    frame.loc[5, "supplier"] = "s04"
    result = evaluate(frame)
    assert len(result.ranking) == 40
    assert "kept apart" in findings(result, "name_spellings")["message"].item()


def test_numeric_ids_and_years_are_whole_numbers(project):
    project.create(suppliers().assign(supplier=range(1000, 1040), quarter=2024))
    with duckdb.connect(project.source) as connection:
        connection.execute(
            "ALTER TABLE kpis ALTER supplier TYPE NUMERIC; ALTER TABLE kpis ALTER quarter TYPE NUMERIC"
        )
    project.evaluate()
    assert project.query("SELECT min(entity), min(period) FROM ranking").iloc[0].tolist() == ["1000", "2024"]


def test_others_dropping_out_is_no_like_for_like_progress(project):
    first = suppliers(20, 1).assign(a=np.arange(20.0, 0, -1), quarter="2024Q1")
    second = first[7:].assign(quarter="2024Q2")
    second.loc[[10, 11], "supplier"] = "S11", "S10"
    frame = pd.concat([first, second, second[:1].assign(supplier="new", a=30)])
    project.create(frame).evaluate()
    sql = "SELECT entity, rank_change, like_for_like_change FROM ranking WHERE is_latest"
    for ranking in (project.query(sql), evaluate(frame).ranking.query("is_latest")):
        changes = ranking.set_index("entity")[["rank_change", "like_for_like_change"]]
        assert changes.loc[["S18", "S10", "S11"]].to_numpy().tolist() == [[6, 0], [5, -1], [7, 1]]
        assert changes.loc["new"].isna().all()
    assert "ranked in both" in project.run("explain", "S18")


def test_an_entity_is_excluded_by_any_of_its_spellings():
    frame = quarters("2024Q1", "2024Q2")
    frame.loc[44, "supplier"] = "s04"
    assert (evaluate(frame, exclude={"s04": "closed"}).ranking["status"] == "excluded").sum() == 2
