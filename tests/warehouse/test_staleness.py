"""The views show the newest reading of the right spec, and no period that the source contradicts."""

import json
from importlib import import_module

import pandas as pd
import pytest

from eigenrank.flows import ranking

from helpers import quarters

YEARS = quarters("2022", "2023", "2024")
CORRECTED = YEARS.assign(a=YEARS["a"].mask(YEARS.index == 90, 115))
LATEST = "SELECT DISTINCT period FROM ranking WHERE is_latest"
SHOWN = "SELECT period FROM verdicts ORDER BY 1"
BACKFILL = ("backfill", "--from", "2024", "--to", "2024", "--direct")


def while_running(monkeypatch, meanwhile):
    """The next run does this between evaluating and publishing."""
    evaluate = ranking.evaluate_periods

    def slowly(*arguments):
        runs = evaluate(*arguments)
        monkeypatch.setattr(ranking, "evaluate_periods", evaluate)
        meanwhile()
        return runs

    monkeypatch.setattr(ranking, "evaluate_periods", slowly)


def shown_value(project):
    return project.values(
        "SELECT value FROM inputs WHERE period = '2024' AND entity = 'S10' AND indicator = 'a'"
    )[0]


@pytest.mark.slow
@pytest.mark.parametrize("is_published", [False, True])
def test_a_slow_run_does_not_undo_a_correction(project, monkeypatch, is_published):
    if is_published:
        # The later run then finds nothing changed, and stores nothing.
        project.create(CORRECTED).evaluate()
    while_running(monkeypatch, lambda: (project.load(CORRECTED), project.run(*BACKFILL)))
    assert "a later reading of the source was published first: 2024" in project.create(YEARS).evaluate()
    assert shown_value(project) == 115
    assert project.values(SHOWN) == ["2022", "2023", "2024"]


@pytest.mark.slow
def test_a_period_that_was_skipped_is_evaluated_if_an_older_reading_got_in_first(project, monkeypatch):
    project.create(CORRECTED).evaluate()
    project.load(YEARS)
    spec = ranking.load_for_run(str(project.spec), ranking.Spec)
    older = ranking.evaluate_periods(ranking.ingest(spec), spec)
    project.load(CORRECTED)
    while_running(monkeypatch, lambda: ranking.publish(older, spec))
    project.run(*BACKFILL)
    assert shown_value(project) == 115


@pytest.mark.slow
def test_two_backfills_at_once_keep_the_revisions(project, monkeypatch):
    project.create(YEARS).evaluate()
    project.load(CORRECTED)
    while_running(monkeypatch, lambda: project.run(*BACKFILL))
    project.run(*BACKFILL)
    assert "S10" in project.values("SELECT entity FROM revisions")


@pytest.mark.slow
def test_a_mistyped_period_is_retired_once_corrected_and_comes_back_with_real_data(project):
    project.create(YEARS.replace({"quarter": {"2024": "2025"}})).evaluate()
    project.load(YEARS)
    assert "so retired: 2025" in project.evaluate()
    assert project.values(LATEST) == ["2024"]
    project.load(pd.concat([YEARS, YEARS[80:].assign(quarter="2025")]))
    project.run("backfill", "--from", "2025", "--to", "2025", "--direct")
    assert project.values(LATEST) == ["2025"]


def test_a_later_period_that_may_be_a_slip_or_may_be_history_is_left_to_the_user(project):
    project.create(quarters("2025")).evaluate()
    project.load(quarters("2024"))
    assert "eigenrank withdraw SPEC --period 2025" in project.evaluate(succeeds=False)
    assert project.values(SHOWN) == ["2024", "2025"]
    project.evaluate("--period", "2024")


def test_a_source_that_drops_old_periods_keeps_its_history_and_a_locked_period_is_never_retired(project):
    project.create(YEARS).evaluate()
    project.run("lock", "--period", "2024")
    project.load(YEARS[40:80])
    project.evaluate()
    assert project.values(SHOWN) == ["2022", "2023", "2024"]


def test_a_run_without_the_period_that_earlier_ones_had_is_refused(project):
    project.create(YEARS[:40].drop(columns="quarter")).evaluate("--period", "2024")
    assert "Name one with --period" in project.evaluate(succeeds=False)


def test_a_change_of_frequency_needs_a_full_run_which_retires_the_old_periods(project):
    project.create(quarters("2023Q3", "2023Q4", "2024Q3", "2024Q4")).evaluate()
    project.configure(period={"column": "quarter", "frequency": "year"}, aggregate="mean")
    assert "run eigenrank evaluate on the whole source" in project.run(*BACKFILL, succeeds=False)
    assert "so retired: 2023-Q3, 2023-Q4, 2024-Q3, 2024-Q4" in " ".join(project.evaluate().split())
    assert project.query(
        "SELECT period, count(rank_change) FROM ranking WHERE is_latest GROUP BY 1"
    ).to_numpy().tolist() == [["2024", 40]]


@pytest.mark.slow
def test_another_spec_of_the_same_name_is_refused_but_an_edit_or_a_new_file_name_is_not(project):
    project.create(YEARS).evaluate()
    project.configure(method="entropy").evaluate()
    project.spec = project.spec.rename(project.folder / "renamed.yaml")
    project.evaluate()
    project.spec = project.folder / "what_if.yaml"
    before = project.warehouse.read_bytes()
    assert "add --replace" in project.configure(method="equal").evaluate(succeeds=False)
    assert project.warehouse.read_bytes() == before
    project.evaluate("--replace")
    project.evaluate()


def test_a_file_that_now_ranks_other_things_is_refused_and_replaces_every_period_on_request(project):
    project.create(YEARS).evaluate()
    project.load(quarters("2021").rename(columns={"supplier": "branch", "a": "x", "b": "y"}))
    project.spec.write_text(
        json.dumps(project.settings | {"entity": "branch", "indicators": {"x": "positive", "y": "positive"}})
    )
    assert "a different spec" in project.evaluate(succeeds=False)
    project.evaluate("--replace")
    assert project.values(SHOWN) == ["2021"]


def test_restoring_brings_back_the_report_and_so_does_a_backfill_of_the_period_alone(project):
    project.create(YEARS[80:], report=True).evaluate()
    for again in (("restore", "--period", "2024"), BACKFILL):
        project.run("withdraw", "--period", "2024")
        assert not list(project.folder.glob("reports/*/report.html"))
        project.run(*again)
        assert project.values(SHOWN) == ["2024"]
        assert list(project.folder.glob("reports/*/report.html"))


def test_a_mistyped_range_leaves_no_trace_and_one_that_cuts_through_periods_is_refused(project):
    project.create(YEARS).run("backfill", "--from", "2020", "--to", "2022", "--direct", succeeds=False)
    assert project.values("SELECT period FROM freshness") == ["2022"]
    assert "cuts through" in project.run(
        "backfill", "--from", "2023Q1", "--to", "2023Q2", "--direct", succeeds=False
    )


@pytest.mark.slow
def test_a_corrected_period_gets_its_own_report_which_follows_later_runs(project):
    project.create(YEARS, report=True).evaluate()
    page = project.folder / "reports" / "suppliers" / "2023" / "report.html"
    assert str(page) in project.run("backfill", "--from", "2023", "--to", "2023", "--force", "--direct")
    project.load(YEARS.replace({"S07": "Renamed"}))
    project.evaluate()
    assert "Renamed" in page.read_text("utf-8")


@pytest.mark.slow
def test_a_large_backfill_writes_the_corrected_periods_report_before_any_other(project, monkeypatch):
    monkeypatch.setattr(import_module("eigenrank.tasks.shelf"), "MOST_ENTITIES", 10)
    project.create(YEARS, report=True).evaluate()
    project.load(YEARS.assign(a=YEARS["a"].mask(YEARS.index == 5, 115)))
    project.run("backfill", "--from", "2022", "--to", "2024", "--force", "--direct")
    pages = (project.folder / "reports" / "suppliers").rglob("report.html")
    assert {page.parent.name for page in pages} == {"suppliers", "2022"}
