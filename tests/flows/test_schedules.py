"""Which period a scheduled run is for, waiting for its data, and catching up."""

import threading
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from prefect.flow_engine import run_flow
from prefect.states import Scheduled

import eigenrank
from eigenrank.flows.ranking import scheduled
from eigenrank.messages.errors import NotReadyError
from eigenrank.tasks import await_period, load_spec
from eigenrank.tasks.ingestion.await_period import period_due
from eigenrank.tasks.ingestion.catch_up import missed_times

from helpers import eventually, holder, quarters, spec_for, suppliers, task_runs

JULY = datetime(2024, 7, 11, tzinfo=UTC)
HALF = quarters("2024Q1", "2024Q2")
IMPATIENT = {"every": "quarterly", "retries": 2, "retry_delay": "1s"}


def spec_with(schedule, **settings):
    return load_spec(spec_for(HALF, schedule=schedule, **settings))


@pytest.mark.parametrize(
    ("schedule", "fiscal_year_start", "crons"),
    [
        ("annual", 1, ["0 0 1 1 *"]),
        ({"every": "quarterly", "delay": "10 days"}, 1, ["0 0 11 1,4,7,10 *"]),
        ({"every": "annual", "delay": "30h"}, 4, ["0 6 2 4 *"]),
        ({"every": "quarterly", "delay": "45d"}, 1, ["0 0 16 5 *", "0 0 15 2,8,11 *"]),
        ("0 6 10 * *", 1, ["0 6 10 * *"]),
    ],
)
def test_runs_fall_due_the_delay_after_each_period_ends(schedule, fiscal_year_start, crons):
    spec = spec_with(schedule, period={"column": "quarter", "fiscal_year_start": fiscal_year_start})
    assert spec.schedule.crons(spec.calendar) == crons


@pytest.mark.parametrize(
    ("schedule", "timezone", "due", "months", "period"),
    [
        ("quarterly", None, "2024-06-30 17:00", 3, "2024-Q1"),
        ("quarterly", "Asia/Shanghai", "2024-06-30 17:00", 3, "2024-Q2"),
        ({"every": "monthly", "delay": "45d"}, None, "2024-02-15 00:00", 1, "2023-12"),
        ({"every": "0 6 * * *", "delay": "10d"}, None, "2024-07-10 06:00", 3, "2024-Q1"),
        ({"every": "0 6 * * *", "delay": "10d"}, None, "2024-07-11 06:00", 3, "2024-Q2"),
    ],
)
def test_a_run_is_for_the_last_period_closed_in_the_specs_time_zone(schedule, timezone, due, months, period):
    assert (
        str(period_due(spec_with(schedule, timezone=timezone), pd.Timestamp(due, tz="UTC"), months)) == period
    )


@pytest.mark.parametrize(
    ("schedule", "phrase"),
    [
        ("0 6 LW * *", "is not a schedule"),
        ("0 6 15 * 1#1", "never falls due"),
        ("quaterly", 'Did you mean "quarterly"'),
        ({"every": "annual", "delay": 10}, "with its unit"),
    ],
)
def test_a_wrong_schedule_is_refused(schedule, phrase):
    with pytest.raises(eigenrank.SpecError, match=phrase):
        spec_with(schedule)


@pytest.mark.parametrize(
    ("frame", "phrase"),
    [
        (HALF[:40], "has not arrived"),
        (HALF[:60], "20 entities have rows, against 40 in 2024-Q1"),
        (HALF.assign(c=HALF["c"][:50]), "10 entities have c"),
    ],
)
def test_absent_or_partial_data_is_not_ready(project, frame, phrase):
    with pytest.raises(NotReadyError, match=phrase):
        await_period(load_spec(project.create(frame).spec), JULY)


def test_a_source_of_one_period_is_compared_with_the_warehouse(project):
    project.create(HALF[:40]).evaluate()
    project.load(HALF[40:60])
    with pytest.raises(NotReadyError, match="against 40 in 2024-Q1"):
        await_period(load_spec(project.spec), JULY)


def test_todays_snapshot_is_never_published_as_a_period_long_past(project):
    spec = load_spec(project.create(suppliers(), schedule="annual").spec)
    assert await_period(spec, datetime.now(UTC)).periods == (str(datetime.now(UTC).year - 1),)
    with pytest.raises(eigenrank.InputError, match="only today's data"):
        await_period(spec, JULY)


def run_late(client, project):
    """The final state of a run that was due in July 2024, and how often it looked for its data."""
    parameters = {"spec": str(project.spec)}
    run = client.create_flow_run(scheduled, parameters=parameters, state=Scheduled(scheduled_time=JULY))
    state = run_flow(scheduled, run, parameters, return_type="state")
    (waiting,) = eventually(
        lambda: [
            each
            for each in task_runs(client, run.id)
            if each.name == "await_period" and each.state.is_final()
        ]
    )
    return state, waiting.run_count


def test_a_late_run_waits_for_a_locked_source_and_ranks_the_period_it_was_due_for(client, project):
    project.create(quarters("2024Q1", "2024Q2", "2024Q3"), schedule=IMPATIENT | {"retries": 60})
    with holder(project.source, read_only=False) as loader:
        threading.Timer(3, loader.stdin.close).start()
        state, attempts = run_late(client, project)
    assert state.is_completed()
    assert attempts > 1
    assert project.values("SELECT period FROM runs") == ["2024-Q2"]


@pytest.mark.parametrize(
    ("frame", "expected", "phrase"),
    [(HALF[:40], 3, "has not arrived"), (pd.concat([HALF, HALF[-1:]]), 1, "more than one row")],
)
def test_absent_data_is_retried_and_invalid_data_is_not_and_both_fail_visibly(
    client, project, frame, expected, phrase
):
    state, attempts = run_late(client, project.create(frame, schedule=IMPATIENT))
    assert state.is_failed()
    assert phrase in state.message
    assert attempts == expected
    assert phrase in project.values("SELECT last_error FROM freshness WHERE period = '2024-Q2'")[0]


def test_every_period_since_the_last_published_one_is_caught_up_once(project):
    year = datetime.now(UTC).year
    years = [str(year - back) for back in (5, 4, 3, 1)]
    project.create(quarters(*years), schedule="annual")
    spec, now = load_spec(project.spec), datetime.now(UTC)
    assert [due.year for due in missed_times(spec, now, [])] == [year]
    project.evaluate("--period", years[0])
    assert [due.year for due in missed_times(spec, now, [])] == [year - 3, year - 2, year]
    assert [due.year for due in missed_times(spec, now, [now])] == [year - 3, year - 2]
    project.evaluate("--period", years[-1])
    assert missed_times(spec, now, []) == []
    assert [due.year for due in missed_times(spec, now - timedelta(days=2_000), [])] == [year - 3, year - 2]
