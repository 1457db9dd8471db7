"""What a verdict covers beyond the draws, the cap, and results that the ids have no say in."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import eigenrank

from helpers import NO_REFITS, by_entity, evaluate, findings, suppliers


def with_extreme():
    frame = suppliers(200, noise=0.3).assign(e=np.random.default_rng(0).uniform(0, 10, 200))
    frame.loc[frame["a"].sort_values().index[60], "e"] = 4_321.5
    return frame


@pytest.mark.parametrize("scaling", ["zscore", "minmax"])
def test_a_cap_holds_each_value_within_so_many_deviations(scaling):
    values = with_extreme().set_index("supplier")
    mean, deviation = values.mean(), values.std()
    held = values.clip(mean - 2 * deviation, mean + 2 * deviation, axis="columns")
    scaled = (
        (held - mean) / deviation if scaling == "zscore" else (held - values.min()) / np.ptp(values, axis=0)
    )
    result = evaluate(with_extreme(), method="equal", scaling=scaling, cap=2)
    assert_allclose(by_entity(result), scaled.mean(axis="columns"), atol=1e-12)
    assert findings(result, "capped")["indicator"].tolist() == values.columns[(held != values).any()].tolist()


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"method": "entropy"},
        {"aggregation": "topsis"},
        {"dimensions": {"x": ["a", "e"], "y": ["b", "c"]}},
    ],
)
def test_the_variant_ranks_as_the_cap_does_once_it_is_set(settings):
    variant = evaluate(with_extreme(), **NO_REFITS, **settings).comparison.query("variant == 'cap'")
    capped = evaluate(with_extreme(), cap=3, **settings)
    assert variant.sort_values("entity")["rank"].tolist() == by_entity(capped, "rank").tolist()
    assert_allclose(
        capped.contributions.groupby("entity")["contribution"].sum(), by_entity(capped), atol=1e-12
    )


def test_a_capped_run_verifies_and_explains_itself(project):
    project.create(with_extreme(), cap=3).evaluate()
    assert "is reproduced." in project.run("verify", "--direct")
    (extreme,) = project.values("SELECT entity FROM inputs WHERE value > 4000")
    assert "Not enough alone: e." in " ".join(project.run("explain", extreme).split())


@pytest.mark.parametrize(("gated", "verdict"), [(30, "stable"), (120, "caution")])
def test_the_verdict_says_how_many_are_unranked_and_why(gated, verdict):
    frame = suppliers(200, noise=0.1).assign(licence=np.arange(200))
    (found,) = evaluate(frame, gates={"licence": {"min": gated}}, **NO_REFITS).verdicts.to_dict("records")
    assert found["verdict"] == verdict
    assert f"Not ranked: {gated} of 200 ({gated} for failing a gate)." in found["reasons"]


def deliveries():
    """Most vendors have a delivery or two, and a few have many."""
    counts = [1, 2] * 15 + [40] * 20
    vendors = np.repeat([f"V{k}" for k in range(len(counts))], counts)
    return suppliers(len(vendors)).assign(supplier=vendors)


def test_leaders_with_a_row_or_two_are_a_reason_for_caution():
    assert (
        "ranked on very few source rows"
        in evaluate(deliveries(), aggregate="mean").verdicts["reasons"].item()
    )


@pytest.mark.parametrize(
    ("frame", "options", "line"),
    [
        (deliveries(), ["--entity", "supplier"], "min_rows: 5"),
        (with_extreme(), [], "cap: 3"),
        (suppliers(200), [], None),
    ],
)
def test_init_drafts_a_key_only_where_its_trial_shows_the_need(project, frame, options, line):
    frame.to_csv(project.folder / "k.csv", index=False)
    project.init(project.folder / "k.csv", "--rest", "positive", *options)
    drafted = [each.partition("  #")[0] for each in project.spec.read_text().splitlines()]
    assert [each for each in drafted if each.startswith(("cap", "min_rows"))] == ([line] if line else [])


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    "settings", [{"missing": "median"}, {"aggregate": "mean"}, {"pca": {"sign": "auto"}}]
)
def test_other_ids_change_no_range_no_chance_and_no_verdict(settings):
    frame = deliveries() if "aggregate" in settings else suppliers(60)
    frame.loc[[3, 4, 20], "a"] = np.nan
    # Two entities are exactly alike.
    frame = pd.concat([frame, frame[frame["supplier"] == frame["supplier"][3]].assign(supplier="twin")])
    ids = frame["supplier"].unique()
    others = dict(zip(ids, np.random.default_rng(0).permutation(len(ids)).astype(str), strict=True))
    settings = settings | {"grades": {"levels": {"A": 0.3, "B": 0.7}}}
    own, renamed = (evaluate(each, **settings) for each in (frame, frame.replace({"supplier": others})))
    columns = ["rank", "rank_low", "rank_high", "grade_chance"]
    assert_frame_equal(
        own.ranking.replace({"entity": others}).set_index("entity")[columns].sort_index(),
        renamed.ranking.set_index("entity")[columns].sort_index(),
    )
    assert own.verdicts["reasons"].item() == renamed.verdicts["reasons"].item()


def test_a_value_that_other_periods_clear_of_being_a_typo_verifies(project):
    frame = pd.concat([suppliers().round(1).assign(quarter=year) for year in (2023, 2024)], ignore_index=True)
    frame.loc[[5, 45], "c"] = 10_150
    assert not findings(eigenrank.evaluate(frame[:40], project.create(frame).settings), "suspect_typo").empty
    project.evaluate()
    assert project.run("verify", "--direct").count("is reproduced.") == 2


@pytest.mark.costly_cases
@pytest.mark.parametrize(("last_known", "verdict"), [(2022, "caution"), (2023, "stable")])
def test_a_leader_whose_value_is_carried_for_over_a_year_rules_out_stable(last_known, verdict):
    frame = pd.concat(suppliers(noise=0.3).assign(quarter=year) for year in (2022, 2023, 2024))
    leader = by_entity(evaluate(suppliers(noise=0.3), **NO_REFITS)).idxmax()
    frame.loc[(frame["supplier"] == leader) & (frame["quarter"] > last_known), "a"] = np.nan
    latest = evaluate(frame, missing="previous", **NO_REFITS).verdicts.iloc[-1]
    assert latest["verdict"] == verdict
    assert ("over a year old" in latest["reasons"]) == (verdict == "caution")
