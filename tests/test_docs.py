"""The manual's examples run, and say what the product does."""

import re
import shlex

import docx
import province_workbook
import pytest
from click.testing import CliRunner

from eigenrank.cli import main
from eigenrank.demo import write_demo
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job
from eigenrank.spec.loading import load_job
from eigenrank.spec.series import FactorsSpec, MonitorSpec
from eigenrank.tasks import ingest, load_spec, validate

import supplier_workbook
from dictionary import PAGE, dictionary
from helpers import ROOT, Project

PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]


def examples(language):
    return [
        block
        for page in PAGES
        for block in re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text("utf-8"))
    ]


def test_the_dictionary_is_up_to_date():
    assert PAGE.read_text("utf-8") == dictionary(), "Run: python docs/dictionary.py"


def test_every_link_leads_somewhere():
    links = [
        page.parent / link
        for page in PAGES
        for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))
    ]
    assert len(links) > 20
    assert [link for link in links if not link.exists()] == []


@pytest.mark.parametrize(
    ("kind", "pages"),
    [
        (Spec, ["spec", "other-methods"]),
        (MonitorSpec, ["spec", "monitoring"]),
        (FactorsSpec, ["spec", "monitoring", "factors"]),
    ],
)
def test_every_key_is_documented(kind, pages):
    text = "".join((ROOT / "docs" / f"{page}.md").read_text("utf-8") for page in pages)
    assert [key for key in kind.model_fields if key != "kind" and not re.search(rf"[`\n]{key}\b", text)] == []


def test_every_spec_is_valid(tmp_path):
    kinds = set()
    for text in examples("yaml"):
        (tmp_path / "spec.yaml").write_text(text, "utf-8")
        kinds.add(load_job(tmp_path / "spec.yaml", Job).kind)
    assert kinds == {"evaluation", "monitor", "factors"}


@pytest.mark.slow
def test_the_python_and_sql_examples_run_on_the_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project(write_demo(tmp_path / "eigenrank-demo").parent)
    for code in examples("python"):
        exec(code, {})
    assert [len(project.query(sql)) for sql in examples("sql")] == [50, 1, 12, 1]


@pytest.mark.costly_cases
@pytest.mark.parametrize("example", [each for each in examples("text") if "│ layout" in each])
def test_each_layout_reads_its_table(tmp_path, example):
    table, settings = zip(*(line.split("│") for line in example.splitlines()), strict=True)
    files = re.split(r"\[(.*)\]\n", "".join(line.strip() + "\n" for line in table))
    for name, text in zip(files[1::2] or ["k.csv"], files[2::2] or files, strict=True):
        (tmp_path / name).write_text(text, "utf-8")
    shared = "source: .\nentity: town\nperiod: year\nindicators: {income: positive, jobs: positive}\n"
    (tmp_path / "spec.yaml").write_text(shared + settings[0].strip(), "utf-8")
    spec = load_spec(tmp_path / "spec.yaml")
    assert validate(ingest(spec), "2021", spec).values.iloc[0].tolist() == [61, 3.1]


def follow(page, folder, write_example):
    """Type a page's commands, add its lines to the spec, and expect its output.

    The lines go into the file that a comment above them names, or else into the only spec.
    """
    said = ""
    for kind, block in re.findall(
        r"(?s)```(sh|yml|console)\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8")
    ):
        if kind == "yml":
            named = re.match(r"# (.*\.yaml)", block)
            with (folder / named[1] if named else next(folder.glob("*.yaml"))).open(
                "a", encoding="utf-8"
            ) as spec:
                spec.write(block)
            continue
        for line in block.splitlines():
            if kind == "console":
                assert " ".join(line.split()) in " ".join(said.split())
            elif line.startswith("python"):
                write_example(line)
            else:
                result = CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False)
                assert result.exit_code == 0, result.output
                said += result.output


@pytest.mark.costly_cases
@pytest.mark.parametrize("page", ["walkthrough.md", "walkthrough.zh.md"])
def test_the_walkthrough_does_what_it_says(tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    follow(page, tmp_path, lambda line: supplier_workbook.write("zh" if line.endswith("zh") else "en"))
    assert len(list(tmp_path.glob("reports/*/2025-Q4/scorecards/*.html"))) == 36


@pytest.mark.slow
def test_the_page_for_a_thesis_ends_in_the_documents_that_it_describes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    follow("thesis.zh.md", tmp_path, lambda _: province_workbook.write())
    captions = {
        "熵权法": "指标体系 描述性统计 熵权法 排名 历期综合得分 各维度得分 耦合 滞后维度 障碍度 方案对比",
        "因子分析": "评价指标体系 KMO 总方差解释 碎石图 旋转后的载荷 得分系数 因子得分与综合得分 排名",
    }
    for name, expected in captions.items():
        document = docx.Document(tmp_path / "reports" / name / "2023" / "report.docx")
        found = " ".join(each.text for each in document.paragraphs if each.style.name == "Caption")
        assert re.search(expected.replace(" ", ".*"), found)
        assert document.tables[1].cell(1, 1).text == "300"
