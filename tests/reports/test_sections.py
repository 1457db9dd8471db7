"""The tables of a paper, as the page, the workbook, Word and `explain` show them."""

import io

import docx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pymcdm import weights as peer_weights
from scipy import stats

from eigenrank.reports.explain import explain
from eigenrank.tasks import load_spec

from helpers import NO_REFITS, Project, open_report, quarters, recalculated, suppliers

PANEL = quarters("2024Q1", "2024Q2", n=15, p=5)
THEMES = {"<i>x</i>": ["d", "a"], "y": ["b", "c"]}
INDICATORS = {"b": {"direction": "negative", "unit": "days"}}


def sheets_of(project):
    project.run("report", "--format", "xlsx", "--out", project.folder)
    return pd.read_excel(project.folder / "report.xlsx", None, engine="calamine")


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("panel"))
    project.create(
        PANEL,
        indicators=INDICATORS,
        method="entropy",
        baseline="pooled",
        themes=THEMES,
        coupling=list(THEMES),
    )
    project.evaluate()
    return project


@pytest.fixture(scope="module")
def sheets(panel):
    return sheets_of(panel)


@pytest.mark.slow
def test_an_entropy_workbook_has_e_d_and_w_and_nothing_of_pca(sheets):
    oriented = PANEL[list("abcde")].assign(b=-PANEL["b"])
    entropy, table = (
        stats.entropy(oriented - oriented.min(), base=30),
        sheets["Entropy weights"].sort_values("Indicator"),
    )
    assert_allclose(
        table[["Entropy e", "Divergence d", "Weight w"]].T,
        [entropy, 1 - entropy, (1 - entropy) / (1 - entropy).sum()],
    )
    assert not {"Components", "Loadings", "Score coefficients"} & sheets.keys()
    assert not any("KMO" in each for each in sheets.values())


def test_the_indicator_system_and_the_statistics_are_of_the_pooled_panel(sheets, panel):
    system = sheets["Indicator system"].set_index("Indicator")
    weights = panel.query("FROM weights WHERE period = '2024-Q2'").set_index("indicator")["weight"]
    assert system["Dimension"].fillna("").to_dict() == {
        "a": "<i>x</i>",
        "d": "<i>x</i>",
        "b": "y",
        "c": "y",
        "e": "",
    }
    assert system.loc["b", ["Direction", "Unit"]].tolist() == ["less is better", "days"]
    assert_allclose(system["Weight"], weights[system.index])
    assert system["Dimension's weight"]["a"] == pytest.approx(weights[["a", "d"]].sum())
    described = PANEL[system.index].describe().loc[["count", "mean", "std", "min", "50%", "max"]]
    assert_allclose(sheets["Descriptive statistics"].iloc[:, 1:], described.T)


def test_the_workbooks_obstacles_coupling_and_scores_are_the_views_in_every_period(sheets, panel):
    rows = panel.query("FROM scorecards")
    degrees = rows.pivot(index=["entity", "period"], columns="indicator", values="obstacle_degree")
    shown = sheets["Obstacle degrees"].set_index(["Entity", "Period"]).sort_index()
    assert_allclose(shown[list("abcde")], degrees)
    assert_allclose(shown["y"], degrees["b"] + degrees["c"])
    means = degrees.groupby("period").mean().T
    assert_allclose(sheets["Obstacles by indicator"].set_index("Indicator").sort_index(), means)
    assert_allclose(
        sheets["Obstacles by dimension"].set_index("Dimension").loc["y"], means.loc[["b", "c"]].sum()
    )
    chief = sheets["Chief obstacles"].set_index("Entity")["Obstacle 1"]
    assert chief.to_dict() == degrees.xs("2024-Q2", level="period").idxmax(axis=1).to_dict()
    coupled = sheets["Coupling coordination"].sort_values(["Entity", "Period"])
    stored = panel.query("FROM coupling ORDER BY entity, period")
    assert_allclose(coupled["Coordination D"], stored["coordination"])
    assert coupled["Lagging"].tolist() == stored["lagging"].tolist()
    scores = panel.query("FROM ranking").pivot(index="entity", columns="period", values="score")
    assert_allclose(sheets["Composite score by period"].set_index("Entity").sort_index().iloc[:, :2], scores)


def test_explain_has_the_entitys_coupling_and_obstacles(panel):
    passages = {each.heading: each for each in explain(load_spec(panel.spec), "S03", None, None, None)}
    own = "WHERE entity = 'S03' AND period = '2024-Q2'"
    assert passages["Coupling coordination"].listing[2].cells == panel.values(
        f"SELECT coordination FROM coupling {own}"
    )
    (obstacles,) = (each for heading, each in passages.items() if "chief obstacles" in heading)
    sql = f"SELECT indicator FROM obstacles {own} AND obstacle_degree > 0 ORDER BY obstacle_degree DESC"
    assert obstacles.listing[0].cells == panel.values(sql)


def test_the_page_has_the_sections_and_their_charts_and_no_pca(panel, page):
    open_report(page, panel)
    headings = page.locator(".shared h2").all_inner_texts()
    assert headings == [
        "Indicator system",
        "Entropy weights",
        "Composite score by period",
        "Scores by dimension",
        "Coupling coordination",
        "Obstacle degrees",
    ]
    assert page.locator("[data-chart=lines] .plot-container").count() == 3
    assert "<i>x</i>" in page.locator("[data-chart=lines] .legend").last.inner_text()
    assert not any(word in page.locator("main").inner_text() for word in ("KMO", "Eigenvalue", "PC1"))
    assert page.errors == []


@pytest.mark.slow
def test_word_has_the_sections_in_a_papers_order(panel):
    panel.run("report", "--format", "docx", "--language", "zh", "--out", panel.folder)
    document = docx.Document(io.BytesIO((panel.folder / "report.docx").read_bytes()))
    headings = " ".join(each.text for each in document.paragraphs if each.style.name == "Heading 1")
    assert headings.startswith(
        "结论 评价指标体系 方法 熵权法计算结果 权重 排名 历期一览 历期综合得分 各维度得分 耦合协调度 障碍度"
    )


@pytest.mark.slow
def test_a_run_with_coupling_verifies_and_periods_coupled_otherwise_stay_out_of_its_tables(project):
    themes = THEMES | {"z": ["e"]}
    project.create(PANEL, method="critic", themes=themes, coupling=["y", "z"], **NO_REFITS).evaluate()
    project.configure(coupling=list(themes)).evaluate("--period", "2024Q2")
    assert project.run("verify", "--direct").count("is reproduced") == 2
    sheets = sheets_of(project)
    assert set(sheets["Coupling coordination"]["Period"]) == {"2024-Q2"}
    assert_allclose(
        sheets["CRITIC weights"].sort_values("Indicator")["Weight w"],
        peer_weights.critic_weights(PANEL[list("abcde")][15:].to_numpy()),
    )


def test_the_view_and_the_card_measure_obstacles_from_full_marks(project):
    frame = suppliers(12, 2)
    indicators = {
        "a": {"direction": "positive", "goalposts": [0, 200]},
        "b": {"direction": "negative", "points": {80: 100, 100: 80, 120: 0}},
    }
    project.create(frame, indicators=indicators, method="equal", **NO_REFITS).evaluate()
    gaps = np.array([1 - frame["a"] / 200, 1 - np.interp(frame["b"], [80, 100, 120], [1, 0.8, 0])])
    degrees = project.values("SELECT obstacle_degree FROM scorecards ORDER BY indicator, entity")
    assert_allclose(degrees, (gaps / gaps.sum(axis=0)).ravel())
    project.run("scorecards", "--out", project.folder / "cards")
    assert f">{degrees[0]:.0%}<" in (project.folder / "cards" / "S00.html").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "sheet", "heading"),
    [
        ({"pca": {"formula": "factors", "components": 3}}, "Score by factors", "Score, worked out"),
        ({"method": "entropy", "aggregation": "topsis", "costs": "ideal"}, "Score by distances", "Closeness"),
    ],
)
def test_the_workbooks_formulas_reach_the_scores_the_methods_own_way(project, settings, sheet, heading):
    frame = PANEL.assign(region=["north", "south"] * 15)
    project.create(
        frame, indicators=INDICATORS, group="region", baseline="2024Q1", **settings, **NO_REFITS
    ).evaluate()
    project.run("report", "--format", "xlsx", "--out", project.folder)
    worked = pd.read_excel(recalculated(project.folder / "report.xlsx"), sheet, engine="calamine")[heading]
    assert_allclose(
        worked,
        project.values("SELECT score FROM ranking WHERE is_latest ORDER BY group_name, rank"),
        atol=1e-9,
    )
