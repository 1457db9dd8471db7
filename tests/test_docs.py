"""The manual's examples run, and say what the product does."""

import re

import pytest

from eigenrank.demo import write_demo
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job
from eigenrank.spec.loading import load_job
from eigenrank.spec.series import MonitorSpec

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
    ("kind", "pages"), [(Spec, ["spec", "other-methods"]), (MonitorSpec, ["spec", "monitoring"])]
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


def test_the_python_and_sql_examples_run_on_the_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project(write_demo(tmp_path / "eigenrank-demo").parent)
    for code in examples("python"):
        exec(code, {})
    assert [len(project.query(sql)) for sql in examples("sql")] == [50, 1, 12, 1]
