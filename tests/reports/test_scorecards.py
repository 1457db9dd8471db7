"""Scorecards, and the view of their figures."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import expect

from helpers import quarters, suppliers

GRADES = {"levels": {"A": 0.2, "B": 0.5, "C": 0.3}}
DIRECTIONS = {"b": "negative", "c": {"direction": "target", "target": 101, "basis": "The contract"}}


def cards(project, *options):
    project.run("scorecards", "--out", project.folder / "cards", *options)
    return {path.stem: path.read_text("utf-8") for path in (project.folder / "cards").glob("*.html")}


def test_the_view_has_each_indicators_rank_peers_and_obstacle_degree(project):
    frame = suppliers(41)
    project.create(frame, indicators=DIRECTIONS).evaluate()
    rows = project.query("FROM scorecards").pivot(index="entity", columns="indicator")
    values = frame.set_index("supplier")
    merit = values.assign(b=-values["b"], c=-(values["c"] - 101).abs())
    shortfall = (
        (merit.max() - merit)
        / (merit.max() - merit.min())
        * project.values("SELECT weight FROM weights ORDER BY indicator")
    )
    assert_allclose(rows["obstacle_degree"], shortfall.div(shortfall.sum(axis=1), axis=0), atol=1e-9)
    assert_allclose(rows["indicator_rank"].astype(float), merit.rank(ascending=False, method="min"))
    assert_allclose(rows["peer_median"].iloc[0], values.median())
    assert_allclose(rows["best_quartile"].iloc[0], merit.quantile(0.75).abs())


@pytest.mark.costly_cases
@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_card_has_another_entitys_name_id_or_values(project, language):
    frame = quarters("2024Q1", "2024Q2", n=25).round(3)
    frame = frame.assign(
        name="Firm " + frame["supplier"].str[::-1], region=(["north"] * 21 + ["isles"] * 3 + ["moon"]) * 2
    )
    frame.loc[[27, 47], "a"] = None
    settings = {"entity": {"id": "supplier", "label": "name"}, "group": "region", "missing": "median"}
    project.create(frame, grades=GRADES, indicators=DIRECTIONS, **settings).evaluate()
    written = cards(project, "--language", language)
    assert len(written) == 25
    for stem, page in written.items():
        is_own = frame["supplier"] == stem[-4:-1]
        others, numbers = (
            frame[~is_own],
            set(map(float, re.findall(r"\d+\.\d\d+", page.partition("<body>")[2]))),
        )
        assert not [text for text in (*others["supplier"], *others["name"]) if text in page]
        own = set(frame[is_own][list("abcd")].stack())
        assert not numbers & set(others[list("abcd")].stack()) - own
        shown = map(float, re.findall(r">([\d.]+)<", page))
        assert min(abs(each - frame[is_own]["b"].iloc[-1]) for each in shown) < 0.051
        assert ("Peer median" in page or "同组中位数" in page) == stem.startswith("north")


def test_the_flow_writes_them_on_request_and_names_stay_text(project, page):
    frame = quarters("2024Q1", "2024Q2", p=12).replace({"S00": "../<b>x"})
    project.create(frame, grades=GRADES, scorecards=True).evaluate()
    project.load(frame[frame["supplier"] != "S01"])
    project.evaluate()
    paths = sorted(project.folder.glob("reports/suppliers/2024-Q2/scorecards/*.html"))
    assert len(paths) == 39
    page.goto(next(each for each in paths if each.name.startswith("_")).as_uri())
    assert page.locator("h1").inner_text() == "../<b>x"
    page.set_viewport_size({"width": 390, "height": 2000})
    expect(page.locator(".track").first).to_be_in_viewport(ratio=1)


@pytest.mark.chromium_only
def test_a_card_of_a_dozen_indicators_prints_on_one_page(project, page):
    project.create(quarters("2024Q1", "2024Q2", p=12), grades=GRADES).evaluate()
    page.set_content(cards(project)["S00"])
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 1


def section(page, heading):
    return re.search(rf"<h2>{heading}.*?</(?:div|section)>", page, re.DOTALL)[0]


def test_the_trend_has_no_score_of_a_period_in_which_the_group_was_small(project):
    frame = quarters("2024Q1", "2024Q2", "2024Q3", n=12).drop(index=range(12, 18))
    project.create(frame, baseline="2024Q1").evaluate()
    for period, scores in (("2024Q2", 0), ("2024Q3", 2)):
        trend = section(cards(project, "--period", period)["S11"], "Rank over time")
        assert len(re.findall(r"\d\.\d<", trend)) == scores


@pytest.mark.costly_cases
@pytest.mark.parametrize("n", [6, 30])
def test_a_value_that_most_others_share_is_no_strength(project, n):
    frame = suppliers(n).assign(c=1 / 3, d=[1] + [0] * (n - 1))
    goalposts = {"c": {"direction": "positive", "goalposts": [0, 1]}}
    project.create(frame, method="equal", scaling="minmax", indicators=goalposts).evaluate()
    written = cards(project)
    assert not [stem for stem, page in written.items() if re.search("<li>(high|low) c<", page)]
    assert [stem for stem, page in written.items() if "<li>high d<" in page] == ["S00"]


@pytest.mark.slow
def test_a_card_asks_for_no_value_that_the_spec_would_refuse(project):
    frame = suppliers(40).assign(a=np.geomspace(0.01, 900, 40), b=np.linspace(95, 1, 40))
    indicators = {
        "a": {"direction": "negative", "reciprocal": True},
        "b": {"direction": "positive", "range": [0, 95]},
    }
    project.create(frame, indicators=indicators, grades=GRADES, method="equal").evaluate()
    pages = "".join(cards(project).values())
    assert min(map(float, re.findall(r"<li>a: from \S+ to ([\d.]+)", pages))) > 0
    assert max(map(float, re.findall(r"<li>b: from \S+ to ([\d.]+)", pages))) <= 95
    assert not re.search(r"<tr><td>a</td>.*>0</td>", pages)


def test_an_indicator_with_a_negative_coefficient_is_called_high_or_low_as_it_is(project):
    frame = suppliers(40, noise=0.2).assign(d=lambda rows: 200 - rows["d"])
    project.create(frame, pca={"formula": "textbook", "sign": "sum"}).evaluate()
    assert project.values("SELECT indicator FROM weights WHERE coefficient < 0") == ["d"]
    written = cards(project)
    for word, is_so in (("high", frame["d"] > frame["d"].mean()), ("low", frame["d"] < frame["d"].mean())):
        named = {stem for stem, page in written.items() if f"<li>{word} d<" in page}
        assert named or word == "low"
        assert named <= set(frame["supplier"][is_so])


def test_every_entity_gets_a_file_of_its_own(project):
    frame = suppliers(3).assign(supplier=["x-2", "x", "X"], **dict.fromkeys("abcd", (3, 2, 1)))
    project.create(frame, entity={"id": "supplier", "exact": True}).evaluate()
    assert len({stem.casefold() for stem in cards(project)}) == 3


def test_a_draft_goes_to_the_addresses_in_a_cell_and_not_to_the_words_around_them(project):
    contacts = ["张三zhang@example.org或li@example.org（采购）", "müller@example.org", "ask the buyer"]
    project.create(
        suppliers(3).assign(mail=contacts), entity={"id": "supplier", "contact": "mail"}
    ).evaluate()
    cards(project)
    drafts = sorted((project.folder / "cards").glob("*.eml"))
    assert [each.read_text("utf-8").splitlines()[0] for each in drafts] == [
        "To: zhang@example.org, li@example.org",
        "To: müller@example.org",
    ]


def test_moves_between_grades_include_those_from_and_to_no_grade(project):
    grades = {"by": "score", "levels": {"A": 90, "B": 75}}
    project.create(quarters("2024Q1", "2024Q2"), grades=grades).evaluate()
    project.run("report", "--out", project.folder / "out")
    shown = project.query("FROM ranking").pivot(index="entity", columns="period", values="grade").fillna("")
    moves = pd.read_excel(project.folder / "out" / "report.xlsx", "Moves between grades", engine="openpyxl")
    assert set(moves["Entity"]) == set(shown.index[shown["2024-Q1"] != shown["2024-Q2"]])
