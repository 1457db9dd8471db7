"""The tasks as users import them, in plain code and in flows of their own."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from inspect import signature

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandera.errors import SchemaError
from prefect import Task, flow
from threadpoolctl import threadpool_info

from eigenrank import tasks
from eigenrank.schemas.results import RANKING
from eigenrank.spec.series import MonitorSpec
from eigenrank.tasks import (
    compare,
    ingest,
    load_spec,
    orient,
    pool,
    publish,
    recall,
    report,
    score,
    screen,
    series,
    validate,
)
from eigenrank.tasks.series import read_stretch, read_timeline

from helpers import evaluate, eventually, plant, quarters, spec_for, suppliers, task_states

SPEC = load_spec(spec_for(suppliers()))


@pytest.fixture
def panel():
    return validate(ingest(SPEC, frame=suppliers()), "", SPEC)


def test_a_task_refuses_input_that_breaks_its_contract(panel):
    with pytest.raises(SchemaError, match="unique_and_sorted"):
        screen(replace(panel, entities=panel.entities[::-1]), SPEC)
    screened = screen(panel, SPEC)
    with pytest.raises(SchemaError, match="all_finite"):
        orient(replace(screened, values=screened.values.assign(a=np.nan)), SPEC)
    with pytest.raises(SchemaError, match="one_row_for_each_entity"):
        orient(replace(screened, values=screened.values[1:]), SPEC)


def test_a_task_refuses_its_own_output_if_that_breaks_its_contract(panel, monkeypatch):
    oriented = orient(screen(panel, SPEC), SPEC)
    monkeypatch.setattr("eigenrank.methods.model.Model.add_up", lambda _, parts, sample: parts[:, 0] * np.nan)
    with np.errstate(invalid="ignore"), pytest.raises(SchemaError, match="'score' contains null"):
        score(oriented, SPEC)


@pytest.mark.parametrize(
    "damage",
    [
        lambda frame: frame.assign(status="fine"),
        lambda frame: frame.assign(rank=frame["rank"] - 1),
        lambda frame: frame.assign(score=np.inf),
        lambda frame: frame.assign(entity=frame["entity"].shift()),
        lambda frame: frame.assign(ranked_count=frame["ranked_count"].shift()),
        lambda frame: frame.assign(rank=1.0),
        lambda frame: frame.assign(extra=1),
        lambda frame: frame.drop(columns="verdict"),
    ],
)
def test_a_tables_contract_catches_damage(damage):
    ranking = evaluate(suppliers()).ranking[RANKING.names]
    RANKING.validate(ranking)
    with pytest.raises(SchemaError):
        RANKING.validate(damage(ranking))


def test_a_task_with_other_options_still_needs_no_server(panel):
    with_retries = screen.with_options(retries=2)
    assert isinstance(with_retries, Task)
    assert with_retries.retries == 2
    assert len(with_retries(panel, SPEC).values) == 40


def test_the_tasks_make_a_flow_of_ones_own(client, project):
    project.create(suppliers())

    @flow
    def mine():
        spec = load_spec(project.spec)
        screened = screen.submit(validate(ingest(spec), "", spec), spec).result()
        publish([compare(score(orient(screened, spec), spec), spec)], spec)

    mine()
    assert (
        project.values("SELECT entity FROM ranking ORDER BY rank")
        == evaluate(suppliers()).ranking["entity"].tolist()
    )


@pytest.mark.main_path
def test_a_flow_run_records_each_step_of_each_period(client, project):
    project.create(quarters("2024Q1", "2024Q2")).run("evaluate")
    (flow_run_id,) = project.values("SELECT DISTINCT flow_run_id FROM runs")
    assert client.read_flow_run(flow_run_id).state.is_completed()
    steps = ("validate", "screen", "orient", "score", "compare")
    expected = {"ingest", "publish", *(f"{step} 2024-Q{quarter}" for step in steps for quarter in (1, 2))}
    eventually(
        lambda: task_states(client, flow_run_id).items() >= dict.fromkeys(expected, "Completed").items()
    )


def test_a_panel_with_a_wrong_column_is_refused_by_name(panel):
    with pytest.raises(SchemaError, match=r"float64_columns\(a, b, c, d\)"):
        screen(replace(panel, values=panel.values.rename(columns={"a": "z"})), SPEC)


def test_a_task_given_a_frame_or_the_wrong_step_says_what_it_takes(panel):
    with pytest.raises(TypeError, match=r"must be a Panel, not a DataFrame.*eigenrank\.screen"):
        screen(suppliers(), SPEC)
    with pytest.raises(TypeError, match="must be a Screened, not a Panel"):
        orient(panel, SPEC)


def test_the_steps_after_publishing_and_of_a_series_check_their_input(project):
    spec = load_spec(project.create(suppliers()).spec)
    publication = publish(
        [compare(score(orient(screen(validate(ingest(spec), "", spec), spec), spec), spec), spec)], spec
    )
    (run,) = publication.runs
    doubled = replace(run, tables=run.tables | {"ranking": pd.concat([run.tables["ranking"]] * 2)})
    with pytest.raises(SchemaError, match="not unique"):
        report(replace(publication, runs=[doubled]), spec)
    timeline = read_timeline(MonitorSpec(time="time"), plant(50))
    with pytest.raises(SchemaError, match="times_rise"):
        read_stretch(replace(timeline, times=timeline.times[::-1]), None)


def test_orient_takes_a_pool_or_what_recall_found(project):
    frame = quarters("2024Q1", "2024Q2")
    spec = load_spec(project.create(frame, baseline="pooled", indicators={"a": "negative"}).spec)
    source = ingest(spec)
    screened = [screen(validate(source, period, spec), spec) for period in source.periods]
    publish([compare(score(orient(screened[0], spec, pool(screened)), spec), spec)], spec)
    later = orient(screened[1], spec, recall(spec))
    assert_allclose(later.oriented["a"], frame["a"].max() - frame["a"][40:])


@pytest.mark.parametrize(
    "task", [each for each in (*vars(tasks).values(), *vars(series).values()) if isinstance(each, Task)]
)
def test_every_task_documents_its_arguments_and_result(task):
    parameters = signature(task.fn)
    assert [name for name in parameters.parameters if name != "spec" and name not in task.description] == []
    assert parameters.return_annotation is None or "Returns:" in task.description


@pytest.mark.slow
def test_evaluating_in_threads_leaves_blas_as_it_was():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    before = threads()
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(evaluate, [suppliers(n) for n in (20, 900, 40, 300) * 3]))
        assert threads() == before


def test_publishing_one_result_twice_adds_one_run(project):
    spec = load_spec(project.create(suppliers()).spec)
    compared = compare(score(orient(screen(validate(ingest(spec), "", spec), spec), spec), spec), spec)
    for _ in range(2):
        publish([compared], spec)
    assert project.values("SELECT state FROM runs") == ["current"]
