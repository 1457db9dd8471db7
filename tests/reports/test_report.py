import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from helpers import open_report, quarters, recalculated, suppliers, type_into

NAMES = [
    "=1+1",
    "</script><script>alert(1)</script>",
    "O'Brien\"; --",
    "<a href='http://a.b'>x</a>",
    "{{ 7 * 7 }}",
]
EVERY_DIRECTION = {
    "a": "negative",
    "b": {"direction": "target", "target": 99, "basis": "plant standard 4.2"},
    "c": {"direction": "interval", "interval": [98, 102]},
    "d": {"direction": "negative", "reciprocal": True},
}


def effects(page):
    return page.locator(".why [data-value]").evaluate_all("cells => cells.map((cell) => +cell.dataset.value)")


def test_the_report_works_offline_and_keeps_names_as_text(project, page):
    frame = quarters("2024Q1", "2024Q2").replace({f"S0{k}": name for k, name in enumerate(NAMES)})
    project.create(
        frame, indicators=EVERY_DIRECTION | {"a": {"direction": "negative", "label": NAMES[3]}}
    ).evaluate()
    page.on("dialog", lambda dialog: page.errors.append(dialog.message))
    open_report(page, project)
    expected = project.values("SELECT entity FROM ranking WHERE is_latest ORDER BY rank")
    assert page.locator(".ranking tbody td:nth-child(2)").all_inner_texts() == expected
    assert page.locator(".conclusion h2").inner_text() == f"{expected[0]} ranks first of 40"
    assert page.locator("[data-chart]:has(.plot-container, tbody tr)").count() == 8
    assert "plant standard 4.2" in page.locator("main").inner_text()

    type_into(page.get_by_role("searchbox"), "SCRIPT")
    page.locator(".ranking tbody tr").click()
    page.locator("[data-chart=trend]").get_by_text(NAMES[1]).wait_for()
    sql = (
        "SELECT contribution FROM contributions WHERE period = '2024-Q2' AND entity LIKE '</%' ORDER BY 1 "
        "DESC"
    )
    assert_allclose(effects(page), project.values(sql), rtol=1e-3)
    assert page.locator("a:not([href^='#'])").count() == 0
    assert page.errors == page.refused == []


def test_a_chinese_report_of_groups_and_dimensions_translates_its_findings(project, page):
    frame = suppliers(62).assign(region=["north"] * 30 + ["south"] * 30 + ["isles"] * 2)
    frame.loc[40, "a"] = None
    settings = {
        "method": "ahp",
        "judgements": {"x": {"y": 2}},
        "dimensions": {"x": ["a", "b"], "y": ["c", "d"]},
    }
    project.create(frame, group="region", sensitivity={"draws": 2}, **settings).evaluate()
    open_report(page, project, "--language", "zh")
    page.get_by_role("combobox").select_option("south")
    page.wait_for_selector("article[data-drawn]:not([hidden]):nth-of-type(2)")
    text = page.locator("main").inner_text()
    assert all(phrase in text for phrase in ("S40 未参与排名", "层次分析法", "敏感性分析", "组内对象过少"))
    assert page.errors == []


@pytest.mark.slow
def test_a_hundred_thousand_entities_fit_in_ten_megabytes(project, page):
    project.create(suppliers(100_000, 26, noise=2), robustness={"resamples": 5}, report=True).evaluate()
    path = project.folder / "reports" / "suppliers" / "report.html"
    assert path.stat().st_size < 10_000_000
    page.goto(path.as_uri())
    type_into(page.get_by_role("searchbox"), "S99999")
    page.locator(".ranking tbody tr").get_by_text("S99999").click()
    page.locator(".chosen").get_by_text("S99999").wait_for()
    page.wait_for_selector("article[data-drawn]")
    exact = project.values("SELECT contribution FROM contributions WHERE entity = 'S99999' ORDER BY 1 DESC")
    assert_allclose(
        effects(page),
        exact,
        atol=0.02 * pd.Series(exact).abs().mean(),
    )


def test_the_flows_report_never_shows_a_withdrawn_period(project):
    project.create(quarters("2024Q1", "2024Q2"), report=True).evaluate()
    path = project.folder / "reports" / "suppliers" / "report.html"
    assert "<h1>Ranking of suppliers, 2024-Q2" in path.read_text("utf-8")
    project.run("withdraw", "--period", "2024Q2")
    assert "<h1>Ranking of suppliers, 2024-Q1" in path.read_text("utf-8")
    project.run("withdraw", "--period", "2024Q1")
    assert not path.exists()


def workbook_of(project, **settings):
    frame = (
        suppliers(p=6)
        .replace({f"S0{k}": name for k, name in enumerate(NAMES)})
        .assign(region=["north", "=south"] * 20)
    )
    frame["e"], frame.loc[7, "f"] = 1e9 / (1 + frame.index) ** 3, 150
    project.create(frame, group="region", indicators=EVERY_DIRECTION, **settings).evaluate()
    project.run("report", "--out", project.folder)
    return project.folder / "report.xlsx"


def test_the_workbook_has_the_ranking_and_its_names_are_text(project):
    book = openpyxl.load_workbook(workbook_of(project))
    ranking = list(book["Ranking"].iter_rows(min_row=2))
    assert [row[2].value for row in ranking] == project.values(
        "SELECT entity FROM ranking ORDER BY group_name, rank"
    )
    named = [
        cell
        for sheet in book
        for row in sheet.iter_rows()
        for cell in row
        if cell.value in (*NAMES, "=south")
    ]
    assert {cell.data_type for cell in named} == {"s"}
    assert not any(cell.hyperlink for cell in named)


@pytest.mark.slow
@pytest.mark.parametrize("is_absolute", [True, False])
def test_the_workbooks_formulas_hold_under_the_rules_of_a_review(project, is_absolute):
    decided = {"period": "2024", "reason": "decided"}
    scales = {"a": ("positive", {95: 0, 100: 80, 110: 100}), "b": ("negative", {90: 100, 99: 70, 110: 20})}
    indicators = {name: {"direction": way, "points": points} for name, (way, points) in scales.items()}
    project.create(
        suppliers(p=2),
        **{"indicators": indicators, "method": "equal"} if is_absolute else {},
        decimals=1,
        corrections=[{"entity": "S01", "indicator": "a", "value": 104, **decided}],
        adjustments=[{"entity": "S02", "points": 7, **decided}, {"entity": "S03", "points": -99, **decided}],
    ).evaluate("--period", "2024")
    project.run("report", "--out", project.folder)
    sheet = pd.read_excel(recalculated(project.folder / "report.xlsx"), "Contributions", index_col="Entity")
    published = project.query("FROM ranking").set_index("entity").loc[sheet.index]
    assert_allclose(sheet["Score, worked out"], published["score"], atol=1e-9)
    if is_absolute:
        assert_allclose(sheet["Points"], published["points"])


@pytest.mark.slow
def test_the_workbooks_formulas_work_out_to_the_published_scores(project):
    recalculated(workbook_of(project, skew="treat", pca={"formula": "textbook"}))
    scores = project.values("SELECT score FROM ranking ORDER BY group_name, rank")
    for sheet in ("Contributions", "Score by components"):
        assert_allclose(
            pd.read_excel(project.folder / "out" / "report.xlsx", sheet)["Score, worked out"],
            scores,
            atol=1e-9,
        )


@pytest.mark.slow
def test_the_podium_names_its_figure_as_the_table_does_and_a_decided_grade_is_marked(project, page):
    decision = {"entity": "S05", "period": "2024", "grade": "C", "reason": "audit"}
    project.create(suppliers(12), grades={"levels": {"A": 0.3, "B": 0.4, "C": 0.3}}, adjustments=[decision])
    project.evaluate("--period", "2024")
    open_report(page, project)
    heading, _, figure = page.locator(".card span").first.inner_text().split(" · ")[0].partition(": ")
    headings, cells = (page.locator(f".ranking {each}").all_inner_texts() for each in ("th", "td"))
    assert figure == cells[headings.index(heading)] == "100.0"
    assert page.locator(".ranking tr:has-text('C†') td:nth-child(2)").all_inner_texts() == ["S05"]
    assert "† marks a grade that was set by decision." in page.locator("main").inner_text()
