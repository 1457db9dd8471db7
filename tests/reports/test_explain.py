import re

import pandas as pd
import pytest

from eigenrank.reports.explain import explain
from eigenrank.tasks import load_spec

from helpers import by_entity, evaluate, quarters, suppliers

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
def test_each_needed_value_reaches_the_next_rank_and_is_possible(project, settings):
    frame = quarters("2024Q1")
    project.create(frame, indicators=DIRECTIONS, **settings).evaluate()
    (entity,) = project.values("SELECT entity FROM ranking WHERE rank = 20")
    needed = table(explain(load_spec(project.spec), entity, None, None, None)[-1])["Needed"]
    assert len(needed) >= 3
    for indicator, value in needed.items():
        improved = frame.copy()
        improved.loc[improved["supplier"] == entity, indicator[0]] = value
        assert frame[indicator[0]].min() <= value <= frame[indicator[0]].max()
        assert 17 <= by_entity(evaluate(improved, indicators=DIRECTIONS, **settings), "rank")[entity] <= 19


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


@pytest.mark.slow
def test_under_topsis_an_unchanged_value_has_no_effect_and_a_better_one_helps(project):
    first = quarters("2024Q1")
    second = first.replace({"2024Q1": "2024Q2"})
    second.loc[0, ["b", "c"]] += [1, -4]
    settings = {"method": "entropy", "aggregation": "topsis", "baseline": "pooled"}
    project.create(pd.concat([first, second]), **settings).evaluate()
    passages = explain(load_spec(project.spec), "S00", None, None, None)
    (effects,) = (table(each)["Effect on score"] for each in passages if each.heading.startswith("Since"))
    assert effects.drop(["b", "c"]).abs().max() < 1e-12
    assert effects["b"] > 0 > effects["c"]
    (change,) = project.values("SELECT score_change FROM ranking WHERE is_latest AND entity = 'S00'")
    assert effects.sum() == pytest.approx(change)


def test_the_command_shows_values_in_their_own_units_and_why_one_is_unranked(project):
    frame = suppliers()
    frame.loc[0, "a"], frame.loc[1, "c"] = 81.5, None
    project.create(frame, indicators=DIRECTIONS).evaluate()
    assert re.search(r"a \(days\) +81.5", project.run("explain", "s00"))
    assert "no value for c" in project.run("explain", "S01")
    assert 'Did you mean "S11"' in project.run("explain", "S111", succeeds=False)
