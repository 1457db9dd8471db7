"""The reports as a reader meets them in a browser: what they say, in which language, and at what width."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from playwright.sync_api import expect
from pypdf import PdfReader

from eigenrank.demo import write_demo

from helpers import NO_REFITS, Project, evaluate, eventually, open_report, quarters, suppliers, type_into

GRADES = {"levels": {"A": 0.2, "B": 0.5, "C": 0.3}}
MONTHS = [f"{year}-{month:02}" for year in (2023, 2024) for month in range(1, 13)]
LONG = "Share of robberies in which a firearm of any kind was "
BLEMISHES = Path(__file__).with_name("blemishes.js").read_text()
RESIZED = """[...document.querySelectorAll(".canvas .main-svg")]
  .every((each) => Math.abs(each.clientWidth - each.closest(".canvas").clientWidth) < 2)"""
TOO_WIDE = """[...document.querySelectorAll("table:not(.heatmap)")]
  .filter((each) => each.getBoundingClientRect().right > innerWidth).map((each) => each.className)"""
# Symbols, and the names of people, methods and keys, which Chinese texts write in Latin letters too.
LATIN = "PCA PC KMO CRITIC TOPSIS SPE ACF PACF AIC BIC ADF EM UTC Bartlett Cronbach Bai Ng"
LATIN += (
    " df ln dev eigenrank verify accept missing transform trade_off true train lag_choice duckdb kpis erp"
)
LATIN += " method weights judgements combine scaling dimensions diff"


def column(page, selector):
    return page.locator(selector).all_inner_texts()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_text_is_cut_or_overprinted_on_a_desktop_or_a_phone(project, page, language):
    frame = quarters("2023Q3", "2023Q4", "2024Q1", "2024Q2", p=12).assign(size=["大型制造企业", "small"] * 80)
    frame["supplier"] += [
        "华东精密机械制造股份有限公司上海分公司",
        " International Precision Engineering Holdings",
    ] * 80
    labels = [LONG + "used", LONG + "shown", "供应商准时交付率（按订单行加权并剔除不可抗力）"]
    indicators = {
        name: {"direction": "positive", "label": label} for name, label in zip("abc", labels, strict=True)
    }
    project.create(
        frame, indicators=indicators, grades=GRADES, category="size", baseline="pooled", language=language
    )
    project.evaluate()
    open_report(page, project)
    assert all(label in page.locator("[data-chart=weights]").inner_text() for label in labels)
    project.run("scorecards", "--out", project.folder / "cards")
    for card in (None, max((project.folder / "cards").glob("*.html"))):
        if card:
            page.goto(card.as_uri())
        for width in (1280, 390):
            page.set_viewport_size({"width": width, "height": 900})
            eventually(lambda: page.evaluate(RESIZED))
            assert page.evaluate(BLEMISHES) == []
    assert page.errors == []


def english_words(page, *own):
    texts = page.evaluate("""[...document.querySelectorAll("body :not(script, noscript, style, pre)")]
      .flatMap((each) => [...each.childNodes])
      .filter((node) => node.nodeType === Node.TEXT_NODE).map((node) => node.data)""")
    # A run's id, and advice on what to type in the spec, are the same in any language.
    text = re.sub(r"[0-9a-f-]{36}|[a-z_.]+: (\{[^}]*\}|[a-z_]+)", "", " ".join(texts))
    return sorted(set(re.findall(r"[A-Za-z][A-Za-z_]+", text)) - {*LATIN.split(), *own})


@pytest.mark.parametrize(
    "settings",
    [
        {
            "grades": GRADES,
            "outliers": "winsorize",
            "aggregate": "median",
            "baseline": "pooled",
            "sensitivity": {"draws": 2},
        },
        {
            "pca": {"sign": "largest", "components": "elbow", "rotation": "varimax"},
            "aggregate": "p90",
            "missing": "mean",
        },
        {
            "method": "combined",
            "combine": ["entropy", "manual"],
            "weights": {"x": 1, "y": 2},
            "aggregation": "topsis",
            "dimensions": {
                "x": ["a", "b"],
                "y": {"members": ["c", "d"], "method": "ahp", "judgements": {"c": {"d": 2}}},
            },
        },
    ],
)
def test_a_chinese_ranking_report_has_no_english_in_it(project, page, settings):
    frame = quarters("2024Q1", "2024Q2", n=14).assign(supplier=lambda rows: rows["supplier"].str[1:] + "号")
    frame.loc[[20, 21], ["a", "b"]] = [[np.nan, 100], [100, 170]]
    rules = [
        {
            "type": "expect_column_values_to_be_between",
            "column": "c",
            "min_value": 100,
            "severity": "warning",
        },
        {"type": "expect_column_values_to_be_increasing", "column": "c", "severity": "warning"},
    ]
    project.create(
        frame, name="供应商", language="zh", expectations=rules, indicators={"d": "negative"}, **settings
    )
    project.evaluate()
    open_report(page, project)
    assert english_words(page) == []


@pytest.mark.parametrize("kind", ["monitor", "factors"])
def test_a_chinese_series_report_has_no_english_in_it_and_fits_a_phone(tmp_path, page, kind):
    project = Project(tmp_path)
    project.spec = write_demo(tmp_path, kind)
    project.run(kind, "--direct")
    page.set_viewport_size({"width": 390, "height": 900})
    open_report(page, project, "--language", "zh")
    assert (
        english_words(
            page,
            project.spec.stem,
            "acknowledge",
            *project.values("SELECT DISTINCT rtrim(variable, '1') FROM autocorrelations"),
        )
        == []
    )
    assert page.evaluate(BLEMISHES) == []
    assert page.evaluate(TOO_WIDE) == []


@pytest.mark.parametrize(
    "settings",
    [
        {"scaling": "zscore"},
        {"scaling": "minmax", "aggregation": "geometric"},
        {"scaling": "minmax", "aggregation": "topsis"},
        {
            "aggregation": "topsis",
            "dimensions": {"x": {"members": ["c", "d"], "method": "manual", "weights": {"c": 1, "d": 1}}},
        },
    ],
)
def test_other_weights_in_the_page_give_the_ranking_that_the_product_gives_them(project, page, settings):
    frame, is_tree = suppliers(noise=3), "dimensions" in settings
    stated = {"method": "manual", "weights": dict.fromkeys("abx" if is_tree else "abcd", 1)}
    project.create(frame, indicators={"b": "negative"}, **settings, **stated).evaluate()
    open_report(page, project)
    trial, weights = ".trial tbody td:nth-child(2)", {}
    assert column(page, trial) == project.values("SELECT entity FROM ranking ORDER BY rank")
    page.get_by_role("checkbox", name="a", exact=True).uncheck()
    for name, steps in zip("bcdx"[: 3 + is_tree], (5, 1, 4, 2), strict=False):
        slider = page.get_by_role("slider", name=name, exact=True)
        for key in ("Home", *["PageUp"] * steps):
            slider.press(key)
        weights[name] = float(slider.input_value())
    stated["weights"] = {name: weights[name] for name in ("bx" if is_tree else "bcd")}
    if is_tree:
        settings = settings | {
            "dimensions": {
                "x": settings["dimensions"]["x"] | {"weights": {name: weights[name] for name in "cd"}}
            }
        }
    expected = evaluate(frame.drop(columns="a"), indicators={"b": "negative"}, **settings, **stated).ranking
    assert (
        column(page, trial)
        == expected["entity"].tolist()
        != project.values("SELECT entity FROM ranking ORDER BY rank")
    )
    assert "not the published ranking" in page.locator(".trial").inner_text()


def test_why_this_rank_marks_treated_values_and_gives_every_digit(project, page):
    frame = quarters("2024Q1", "2024Q2").assign(c=lambda rows: (rows["c"] * 122_933).round())
    frame.loc[45, ["a", "b"]] = [None, 5_200]
    project.create(frame, missing="median", outliers="winsorize", indicators={"d": "negative"}).evaluate()
    open_report(page, project)
    assert column(page, ".ranking td:nth-child(3)") == [
        f"{score:.3f}".replace("-", "−")
        for score in project.values("SELECT score FROM ranking WHERE is_latest ORDER BY rank")
    ]
    type_into(page.get_by_role("searchbox"), "s05")
    page.keyboard.press("Enter")
    page.locator(".chosen").get_by_text("S05").wait_for()
    why = page.locator(".why").inner_text()
    figures = (frame["c"][45], frame["c"][5], frame["c"][40:].median())
    assert all(
        each in why
        for each in ("the source has 5,200", "the source has none", *map("{:,.0f}".format, figures[:2]))
    )
    assert re.search(
        r"strengths are .*(high [abc]|low d).* last place goes to S\d\d",
        page.locator(".conclusion").inner_text(),
    )


def test_everyone_can_be_found_whatever_their_group_place_or_name(project, page):
    frame = suppliers(161).assign(region=["north"] * 130 + ["south"] * 30 + ["isles"])
    frame["name"] = frame["supplier"].replace({"S003": "Acme", "S004": "Acme"})
    project.create(frame, group="region", entity={"id": "supplier", "label": "name"}).evaluate()
    open_report(page, project)
    assert "S160" in page.locator("main > section").inner_text()
    page.get_by_role("button", name="Show the last").click()
    assert column(page, "article:visible .ranking td:first-child")[-1] == "130"
    type_into(page.get_by_role("searchbox"), "acme")
    assert sorted(column(page, "article:visible .ranking td:nth-child(2)")) == ["Acme [S003]", "Acme [S004]"]
    type_into(page.get_by_role("searchbox"), "S140")
    page.keyboard.press("Enter")
    page.locator("article:visible .chosen").get_by_text("S140").wait_for()
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector("article[data-drawn]:visible")
    assert (
        page.locator("#group option:checked").inner_text()
        in page.locator("article:visible .kicker").text_content()
    )


def test_the_report_and_the_workbook_have_every_period_of_every_entity(project, page):
    project.create(quarters("2022", "2023", "2024"), grades=GRADES).evaluate()
    open_report(page, project)
    ranks = (
        project.query("FROM ranking")
        .pivot(index="entity", columns="period", values="rank")
        .sort_values("2024")
    )
    assert [int(cell.split()[0]) for cell in column(page, ".years td.n")] == ranks.stack().tolist()
    book = pd.read_excel(
        project.folder / "out" / "report.xlsx",
        ["Ranks by period", "Moves between grades"],
        index_col=0,
        engine="calamine",
    )
    assert book["Ranks by period"].stack().tolist() == ranks.stack().tolist()
    assert set(book["Moves between grades"].index) == set(
        project.values("SELECT entity FROM ranking WHERE is_latest AND grade <> grade_before")
    )


def test_the_members_of_a_dimension_without_weight_still_show_their_shares(project, page):
    dimensions = {"x": {"members": ["c", "d"], "method": "equal"}}
    stated = {"method": "manual", "weights": {"a": 1, "b": 1, "x": 1}}
    project.create(suppliers(), dimensions=dimensions, **stated).evaluate()
    open_report(page, project)
    for name in "xc":
        page.get_by_role("checkbox", name=name, exact=True).uncheck()
    assert sorted(column(page, ".sliders output")) == ["0.0%", "0.0%", "100.0%", "50.0%", "50.0%"]


def test_the_ranking_can_be_walked_through_with_the_keyboard(project, page):
    project.create(suppliers()).evaluate()
    open_report(page, project)
    page.locator(".ranking tbody tr").first.focus()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    third, fourth = project.values("SELECT entity FROM ranking WHERE rank IN (3, 4) ORDER BY rank")
    page.locator(".chosen").get_by_text(third).wait_for()
    page.keyboard.press("Tab")
    assert fourth in page.locator(":focus").inner_text()


@pytest.mark.parametrize("is_absolute", [True, False])
def test_the_what_ifs_spec_lines_give_the_ranking_that_it_shows(project, page, is_absolute):
    scale = {"direction": "positive", "points": {70: 0, 100: 80, 130: 100}} if is_absolute else "positive"
    project.create(
        suppliers(noise=3),
        indicators=dict.fromkeys("abcd", scale),
        method="equal" if is_absolute else "pca",
        dimensions={"x: y": ["c", "d"]},
        decimals=0,
        adjustments=[{"entity": "S02", "period": "2024", "points": -9, "reason": "late"}],
    ).evaluate("--period", "2024")
    open_report(page, project)

    def trial():
        ranks, names = (column(page, f".trial tbody td:nth-child({k})") for k in (1, 2))
        return dict(zip(names, map(int, ranks), strict=True))

    def published():
        return project.query("FROM ranking").set_index("entity")["rank"].to_dict()

    assert trial() == published()
    for name in "ac":
        page.get_by_role("slider", name=name, exact=True).press("PageUp")
    assert trial() != published()
    project.configure(**yaml.safe_load(page.locator(".spec-lines").inner_text())).evaluate("--period", "2024")
    assert trial() == published()


def test_a_chinese_review_and_its_diff_have_no_english_in_them_and_fit_a_phone(project, page):
    frame = quarters("2024Q1", "2024Q2", n=14).assign(supplier=lambda rows: rows["supplier"].str[1:] + "号")
    project.create(
        frame.assign(e=["好", "差"] * 14),
        name="供应商",
        language="zh",
        columns={"d": "d + 1"},
        where="a > 0",
        aliases={"旧名": "05号"},
        indicators={name: {"direction": "positive", "points": {80: 0, 100: 80, 120: 100}} for name in "abcd"}
        | {"e": {"direction": "positive", "ratings": {"好": 2, "差": 1}, "goalposts": [1, 2]}},
        method="equal",
        decimals=1,
        grades={"by": "points", "levels": {"A": 75, "B": 0}},
    ).evaluate()
    other = project.folder / "乙.yaml"
    other.write_bytes(project.spec.read_bytes())
    decided = {"period": "2024Q2", "reason": "复议"}
    project.configure(
        corrections=[{"entity": "01号", "indicator": "a", "value": 99, **decided}],
        adjustments=[
            {"entity": f"0{k}号", **effect, **decided}
            for k, effect in enumerate([{"points": -5}, {"grade": "B"}, {"exclude": True}], 2)
        ],
    ).evaluate()
    page.set_viewport_size({"width": 390, "height": 900})
    open_report(page, project)
    assert english_words(page) == []
    assert page.evaluate(BLEMISHES) == []
    project.run("diff", other)
    page.goto((project.folder / "reports" / "供应商" / "diff.html").as_uri())
    assert english_words(page, "yaml", *re.findall("[a-z]+", project.spec.read_text()), "spec") == []
    assert page.evaluate(BLEMISHES) == []
    assert page.errors == []


def test_many_periods_open_at_the_latest_and_keep_their_headings(project, page):
    project.create(quarters(*MONTHS, n=14), grades=GRADES, **NO_REFITS).evaluate()
    page.set_viewport_size({"width": 390, "height": 900})
    open_report(page, project)
    years = page.locator(".years")
    years.evaluate("(box) => { box.scrollIntoView(); box.scrollTop = 999; }")
    expect(years.locator("th").last).to_be_in_viewport(ratio=0.9)
    expect(years.locator("tbody tr:last-child td").first).to_be_in_viewport()
    assert years.locator("tbody tr:first-child td").last.inner_text().startswith("1 A")


@pytest.mark.chromium_only
def test_printing_gives_every_period_and_tells_of_a_search_and_of_other_groups(project, page):
    frame = quarters(*MONTHS[:14], n=12).assign(region=["east", "west"] * 84)
    project.create(frame, group="region", **NO_REFITS).evaluate()
    open_report(page, project)
    type_into(page.locator("article:visible input[type=search]"), "S0")
    printed = "".join(
        each.extract_text() for each in PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    )
    assert "only those that match “S0”" in printed
    assert re.search("2023-01.*2023-12", printed)
    assert re.search("Entity.*2024-01.*2024-02", printed)
    assert "only the group east, one of 2" in printed


def test_a_search_says_where_an_entity_is_and_a_reload_keeps_the_group(project, page):
    frame = suppliers(260).assign(region=["east"] * 240 + ["west"] * 19 + ["moon"])
    frame.loc[250, "a"] = None
    project.create(frame, group="region").evaluate()
    open_report(page, project)
    search, said = (page.locator(f"article:visible {each}") for each in ("input[type=search]", ".searched"))
    (last,) = project.values("SELECT entity FROM ranking WHERE rank = 240")
    type_into(search, last)
    assert column(page, "article:visible .trial tbody tr:first-child td")[:2] == ["240", last]
    for text, answer in (
        ("nobody", "Nobody here matches"),
        ("S259", "moon is too small"),
        ("S250", "in west"),
    ):
        type_into(search, text)
        assert answer in said.inner_text()
    search.press("Enter")
    assert column(page, "article:visible .ranking tbody td") == ["–", "S250", "incomplete"]
    page.select_option("#group", label="east")
    assert len(column(page, "article:visible .ranking tbody tr")) == 60
    page.select_option("#group", label="west")
    page.reload()
    expect(page.locator("article:visible .kicker")).to_contain_text("west")
    assert page.errors == []
