"""What the commands do with published results, done from Python."""

import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

import eigenrank
from eigenrank import deciding
from eigenrank.cli import main

from helpers import Project, quarters


@pytest.fixture(scope="module")
def _template(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("published"))
    frame = quarters("2023", "2024", n=14).assign(mail=lambda rows: rows["supplier"] + "@example.com")
    frame.loc[frame["supplier"] == "S00", "mail"] = None
    project.create(frame, entity={"id": "supplier", "contact": "mail"}, robustness={"resamples": 0})
    project.evaluate()
    project.evaluate("--period", "2024")
    return project


@pytest.fixture
def published(_template, project):
    """Two years, of which 2024 was published twice."""
    _template.folder.copy(project.folder / "copy", follow_symlinks=False)
    copy = Project(project.folder / "copy")
    copy.settings = _template.settings
    return copy


def test_every_public_name_can_be_imported():
    assert set(eigenrank.__all__) <= set(dir(eigenrank))
    assert [getattr(eigenrank, name).__name__ for name in eigenrank.__all__] == eigenrank.__all__


@pytest.mark.slow
def test_reading_results_does_not_wait_for_prefect():
    script = "import eigenrank, sys; eigenrank.runs, eigenrank.explain; print('prefect' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_an_earlier_run_is_locked_by_the_start_of_its_id_and_a_repeat_changes_nothing(published):
    first, second = eigenrank.runs(published.spec, 2024)["run_id"]
    decision = eigenrank.lock(published.spec, run_id=first[:8], reason="agreed")
    assert str(decision) == "suppliers 2024 is now locked."
    assert published.values("SELECT DISTINCT run_id FROM ranking WHERE is_latest") == [first]
    assert not eigenrank.lock(published.spec, 2024).changed
    assert published.values("SELECT reason FROM run_history.decisions") == ["agreed"]
    assert eigenrank.unlock(published.spec, "FY2024").changed
    assert published.values("SELECT DISTINCT run_id FROM ranking WHERE is_latest") == [second]


@pytest.mark.slow
def test_a_withdrawn_period_loses_its_cards_and_is_shown_again_when_restored(published):
    written = eigenrank.scorecards(published.spec, 2024)
    assert (len(written.cards), len(written.drafts)) == (14, 13)
    eigenrank.withdraw(published.spec, 2024)
    assert not any(card.exists() for card in written.cards)
    assert published.values("SELECT DISTINCT period FROM ranking") == ["2023"]
    with pytest.raises(eigenrank.WarehouseError, match="Restore it first"):
        eigenrank.lock(published.spec, 2024)
    assert eigenrank.restore(published.spec, 2024).outcome == "shown"
    assert published.values("SELECT DISTINCT period FROM ranking WHERE is_latest") == ["2024"]


@pytest.mark.slow
def test_an_appeal_on_a_locked_period_is_shown_as_a_draft_with_the_command_that_publishes_it(published):
    eigenrank.lock(published.spec, 2024)
    assert "To publish the draft" not in published.evaluate("--period", "2024")
    appeal = {"entity": "S03", "period": 2024, "points": 100, "reason": "appeal upheld"}
    said = published.configure(adjustments=[appeal]).evaluate()
    assert "suppliers, 2024 (a draft, not published)" in said
    assert "By decision, S03 gets +100 to its points: appeal upheld" in said
    (command,) = re.findall("To publish the draft: eigenrank (.*)", said)
    assert command in published.run("scorecards")
    assert "draft:" not in published.run("scorecards", "--period", "2023")
    assert CliRunner().invoke(main, shlex.split(command)).exit_code == 0
    assert published.values("SELECT entity FROM ranking WHERE is_latest AND rank = 1") == ["S03"]
    assert "draft:" not in published.run("scorecards")


def test_a_draft_that_changes_a_grade_and_no_rank_is_offered_too(project):
    frame = pd.DataFrame({"supplier": list("ABCD"), "a": [95.0, 85, 74, 40]})
    scale = {"a": {"direction": "positive", "goalposts": [0, 100]}}
    grades = {"by": "points", "levels": {"good": 75, "poor": 0}}
    project.create(frame, indicators=scale, method="equal", grades=grades).evaluate()
    project.run("lock")
    project.load(frame.replace(74, 76))
    assert "To publish the draft" in project.evaluate()
    assert "To publish the draft" in project.run("scorecards")


def test_an_error_after_a_decision_says_that_the_decision_stands(published, monkeypatch):
    def refuse(spec):
        raise eigenrank.WarehouseError("PostgreSQL is away.")

    monkeypatch.setattr(deciding, "update_postgres", refuse)
    said = published.run("lock", "--period", "2023", succeeds=False)
    assert said == "suppliers 2023 is now locked.\nPostgreSQL is away.\n"
    assert eigenrank.runs(published.spec, 2023)["state"].tolist() == ["locked"]


def test_pruning_deletes_what_a_dry_run_lists(published):
    superseded = eigenrank.runs(published.spec).query("state == 'superseded'")["run_id"].tolist()
    assert eigenrank.prune(published.spec, keep_days=1, dry_run=True).empty
    assert eigenrank.prune(published.spec, dry_run=True)["run_id"].tolist() == superseded
    assert eigenrank.prune(published.spec).to_numpy().tolist() == [["2024", *superseded]]
    assert eigenrank.runs(published.spec)["state"].tolist() == ["current", "current"]


@pytest.mark.slow
def test_a_spec_may_be_a_mapping(published, monkeypatch):
    monkeypatch.chdir(published.folder)
    assert list(eigenrank.verify(published.settings).values()) == ["2023", "2024"]
    assert eigenrank.upgrade(published.settings) == published.warehouse
    assert eigenrank.data_docs(published.settings) is None
    assert len(pd.read_parquet(eigenrank.export(published.settings, "out")[0].with_stem("ranking"))) == 28
    monitor = {"kind": "monitor", "name": "m", "source": "m.csv", "time": "t", "train": {"to": "2026-01-01"}}
    assert eigenrank.runs(monitor).empty
    with pytest.raises(eigenrank.SpecError, match=r"^The spec is of kind monitor"):
        eigenrank.lock(monitor)


@pytest.mark.slow
def test_an_explanation_prints_as_the_command_does(published):
    explanation = eigenrank.explain(published.spec, "S03", versus="S04", period=2023)
    said = published.run("explain", "S03", "--versus", "S04", "--period", "2023")
    assert "S04" in str(explanation)
    assert str(explanation).split() == said.split()


@pytest.mark.slow
def test_a_report_is_written_where_it_is_asked_for(published):
    (path,) = eigenrank.report(published.spec, 2023, out=str(published.folder / "out"), format="html")
    assert path == published.folder / "out" / "report.html"
    assert "S13" in path.read_text("utf-8")


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: eigenrank.report("k.yaml", format="doc"), 'Did you mean "docx"'),
        (lambda: eigenrank.scorecards("k.yaml", language="de"), "Use en, zh"),
        (lambda: eigenrank.prune("k.yaml", keep_days=-1), "keep_days must be"),
        (lambda: eigenrank.evaluate(pd.DataFrame()), "A spec is needed"),
        (lambda: eigenrank.check(pd.DataFrame()), "A spec is needed"),
        (lambda: eigenrank.check([1], {}), "must be a pandas DataFrame, not list"),
    ],
)
def test_a_wrong_argument_is_named(call, error):
    with pytest.raises((TypeError, ValueError), match=error):
        call()
