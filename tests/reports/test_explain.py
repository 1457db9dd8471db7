import re

import pandas as pd
import pytest

from eigenrank.reports.explain import explain
from eigenrank.tasks import load_spec

from helpers import evaluate, quarters, suppliers

DIRECTIONS = {
    "a": {"direction": "negative", "unit": "days"},
    "b": {"direction": "target", "target": 100, "basis": "x"},
}


def table(passage):
    return pd.DataFrame({each.heading: each.cells for each in passage.listing}).set_index("Indicator")


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"method": "entropy", "aggregation": "topsis"},
        {"aggregation": "geometric", "dimensions": {"x": ["a", "c"]}},
    ],
)
def test_each_needed_value_just_reaches_the_next_rank(project, settings):
    frame = quarters("2024Q1")
    project.create(frame, indicators=DIRECTIONS, baseline="2024Q1", **settings).evaluate()
    (entity,), (goal,) = (
        project.values("SELECT entity FROM ranking WHERE rank = 20"),
        project.values("SELECT score FROM ranking WHERE rank = 19"),
    )
    needed = table(explain(load_spec(project.spec), entity, None, None, None)[-1])["Needed"]
    assert len(needed) >= 3
    for indicator, value in needed.items():
        improved = frame.assign(quarter="2024Q2")
        improved.loc[improved["supplier"] == entity, indicator[0]] = value
        ranking = evaluate(
            pd.concat([frame, improved]), indicators=DIRECTIONS, baseline="2024Q1", **settings
        ).ranking
        assert ranking.query("is_latest and entity == @entity")["score"].item() == pytest.approx(
            goal, abs=1e-9
        )


def test_effects_add_up_to_the_gap_and_to_the_change(project):
    project.create(quarters("2024Q1", "2024Q2"), indicators=DIRECTIONS, baseline="pooled").evaluate()
    spec, ranking = load_spec(project.spec), project.query("FROM ranking WHERE is_latest").set_index("entity")
    low, high = ranking["score"].idxmin(), ranking["score"].idxmax()
    versus = explain(spec, low, high, None, None)[-1]
    assert versus.heading.startswith(f"Why {high} (1) is above {low} (40)")
    assert table(versus)["Effect on score"].sum() == pytest.approx(
        ranking["score"][high] - ranking["score"][low]
    )
    (since,) = (
        each for each in explain(spec, low, None, None, None) if each.heading.startswith("Since 2024-Q1")
    )
    assert table(since)["Effect on score"].sum() == pytest.approx(ranking["score_change"][low])


def test_the_command_shows_values_in_their_own_units_and_why_one_is_unranked(project):
    frame = suppliers()
    frame.loc[0, "a"], frame.loc[1, "c"] = 81.5, None
    project.create(frame, indicators=DIRECTIONS).evaluate()
    assert re.search(r"(?s)What lifts it.*a \(days\) +81.5", project.run("explain", "s00"))
    assert "no value for c" in project.run("explain", "S01")
    assert 'Did you mean "S11"' in project.run("explain", "S111", succeeds=False)
