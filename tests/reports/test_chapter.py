"""The Word and PDF document can be pasted into a paper as it is."""

import io
import re
from itertools import takewhile

import docx
import pytest
from docx.shared import Pt

from eigenrank.messages.labels import Texts
from eigenrank.messages.method_steps import METHOD_STEPS
from eigenrank.messages.section_labels import SECTION_TEXTS
from eigenrank.messages.verdicts import REASONS
from eigenrank.reports.blocks import Block, rank_axis, shares_chart, value_axis
from eigenrank.reports.columns import column
from eigenrank.reports.fitting import split_to_fit
from eigenrank.reports.loading import ReportLoader
from eigenrank.reports.outline import outline, title
from eigenrank.reports.word import word_document
from eigenrank.tasks import load_spec
from eigenrank.warehouse.reading import reading

from helpers import NO_REFITS, Project, quarters, suppliers

# A key with its value, a name from the spec, an option, a run's id, or one of the program's own things.
TOOL_TALK = re.compile(
    r"\b(?:outliers|baseline|costs|cap|missing): [a-z\d]|\b[a-z]+[_.][a-z]{2,}|--[a-z]"
    r"|[0-9a-f]{8}-[0-9a-f]{4}|配置|数据仓库|工作簿|发现与提示|警告"
    r"|\b(?:spec|eigenrank|warehouse|workbook|[Ff]indings|warnings?|kaiser|auto)\b"
)
PANEL = quarters("2021", "2022", "2023", n=15, p=5).rename(columns={"supplier": "home_state"})
PANEL.loc[40, "a"] = 160


def documents(project):
    """The title and the blocks of the project's latest document, by language."""
    spec = load_spec(project.spec)
    with reading(spec.warehouse):
        loader = ReportLoader(spec)
        reports = {language: loader.load(loader.find(None), language) for language in ("en", "zh")}
    return {key: (title(each), list(outline(each, each.groups))) for key, each in reports.items()}


def chapter_of(blocks):
    return list(takewhile(lambda each: each.kind != "heading_on_new_page", blocks))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("chapter"))
    project.create(
        PANEL,
        entity="home_state",
        indicators={"b": {"direction": "negative", "unit": "天"}},
        method="entropy",
        aggregation="topsis",
        scaling="vector",
        baseline="pooled",
        themes={"x": ["a", "d"], "y": ["b", "c"]},
        coupling=["x", "y"],
    ).evaluate()
    return documents(project)


def test_no_text_of_the_method_the_sections_or_the_verdict_speaks_of_the_program():
    texts = [*REASONS.values(), *SECTION_TEXTS.values(), *(METHOD_STEPS | {"run": ()}).values()]
    without_fields = (re.sub(r"\{.*?\}", "", each) for both in texts for each in both)
    assert [each for each in without_fields if TOOL_TALK.search(each)] == []


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "zh"])
def test_warnings_and_the_run_are_in_the_closing_notes_and_nowhere_else(written, language):
    _, blocks = written[language]
    chapter = chapter_of(blocks)
    assert [each.text for each in chapter if TOOL_TALK.search(each.text)] == []
    notes = " ".join(each.text for each in blocks[len(chapter) :])
    assert all(each in notes for each in ("outliers: winsorize", "eigenrank verify", "erp.duckdb"))


@pytest.mark.slow
def test_a_panel_has_its_years_in_the_title_and_each_caption_has_its_own(written):
    heading, blocks = written["en"]
    assert heading == "Ranking of suppliers, 2021–2023"
    assert blocks[1].text.startswith("In 2023, ")
    tables = {each.text: each.table for each in blocks if each.kind == "table"}
    assert {"Entropy weights, 2021–2023", "Descriptive statistics, 2021–2023", "Ranks by period"} < set(
        tables
    )
    assert [each.heading for each in tables["Ranking, 2023"][:2]] == ["Rank", "Home state"]


@pytest.mark.slow
def test_without_a_pooled_panel_the_title_and_the_weights_are_of_one_year(project):
    project.create(PANEL, entity="home_state", pca={"components": 0.9}, **NO_REFITS).evaluate()
    heading, blocks = documents(project)["en"]
    assert heading == "Ranking of suppliers, 2023"
    assert "Indicator system, 2023" in [each.text for each in blocks]
    assert any("The rule of 90% of the variance retains" in each.text for each in blocks)
    assert [each.text for each in chapter_of(blocks) if TOOL_TALK.search(each.text)] == []


@pytest.mark.slow
def test_dimensions_that_are_weighed_alike_are_described_once(project):
    dimensions = {
        "x": ["a", "b"],
        "y": {"members": ["c", "d"], "method": "manual", "weights": {"c": 3, "d": 1}},
    }
    project.create(suppliers(15), method="critic", dimensions=dimensions, **NO_REFITS).evaluate()
    texts = [each.text for each in documents(project)["en"][1]]
    weighed = [each.partition(":")[0] for each in texts if each.startswith("Weights of")]
    assert weighed == ["Weights of Overall, x", "Weights of y"]
    assert "These are the weights: c (3), d (1)." in texts


@pytest.mark.slow
@pytest.mark.parametrize(("language", "colon"), [("en", ": "), ("zh", "：")])
def test_each_row_of_the_robustness_checks_is_explained(written, language, colon):
    chapter = chapter_of(written[language][1])
    last = max(k for k, each in enumerate(chapter) if each.kind == "table")
    rows = [each.replace(" ", "") for each in chapter[last].table[0].cells]
    explained = dict(each.text.split(colon, 1) for each in chapter[last - len(rows) : last])
    assert len(rows) == 9
    assert [each.replace(" ", "") for each in explained] == rows
    assert min(map(len, explained.values())) > 15
    # Method has the entropy weights' formula, and here are those of the distinct and CRITIC weights.
    assert [("λ" in each.text, "CRITIC" in each.text) for each in chapter[last + 1 :]] == [(1, 0), (0, 1)]


@pytest.mark.slow
def test_every_figure_has_a_named_axis_that_holds_its_bars(written):
    figures = [each for each in written["zh"][1] if each.kind == "figure"]
    assert len(figures) == 7
    assert all(each.axis.title and len(each.axis.labels) > 1 for each in figures)
    assert all(0 <= bar.start <= bar.end <= 1 for each in figures for bar in each.bars)


def test_bars_are_placed_along_the_axis_that_is_drawn():
    chart = shares_chart("Weights", "Weight", ["a", "b"], [0.7, -0.3])
    assert chart.axis.labels == ["−40%", "−20%", "0%", "20%", "40%", "60%", "80%"]
    ends = [end for each in chart.bars for end in (each.start, each.end)]
    assert ends == pytest.approx([4 / 12, 11 / 12, 1 / 12, 4 / 12])
    assert value_axis("D", [0.52, 0.69]).labels == ["0.50", "0.55", "0.60", "0.65", "0.70"]
    assert rank_axis("Rank", 38).labels == ["1", "10", "20", "30", "40"]
    assert rank_axis("Rank", 3).labels == ["1", "2", "3", "4", "5"]


def obstacles(name):
    pairs = [[column(f"第 {k} 障碍因子", [name]), column("障碍度", [0.469], ".1%")] for k in (1, 2, 3)]
    return [
        column("名次", [1], "d"),
        column("州", ["哥伦比亚特区"]),
        *(each for pair in pairs for each in pair),
    ]


@pytest.mark.parametrize("name", ["执法力度", "死亡率（人/百万英里）", "每万人规模以上工业企业专利申请数"])
def test_each_column_in_word_is_wide_enough_for_its_chinese_names(name):
    parts = split_to_fit(obstacles(name), keys=2, together=2)
    assert {part[-1].heading for part in parts} == {"障碍度"}
    blocks = [Block("table", "", part) for part in parts]
    for table in docx.Document(io.BytesIO(word_document("", blocks, Texts("zh")))).tables:
        margin = int(table._tbl.xpath("w:tblPr/w:tblCellMar/w:left/@w:w")[0]) / 20
        assert sum(each.width.mm for each in table.columns) == pytest.approx(160, abs=0.2)
        for cell in table.rows[1].cells:
            # A Chinese character is as wide as its type is high.
            ems = sum(0.5 if each.isascii() else 1 for each in cell.text)
            assert cell.width.pt - 2 * margin >= ems * (cell.paragraphs[0].runs[0].font.size or Pt(9)).pt


def test_a_wide_table_is_split_evenly_and_each_part_names_its_rows():
    listing = [column("Entity", ["Alder"]), *(column(str(year), [-0.5], ".4f") for year in range(2000, 2014))]
    parts = [[each.heading for each in part] for part in split_to_fit(listing, 1)]
    assert parts == [["Entity", *map(str, range(first, first + 7))] for first in (2000, 2007)]
