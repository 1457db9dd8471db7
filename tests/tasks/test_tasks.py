"""The tasks as users import them, in plain code and in flows of their own."""

from dataclasses import replace

import numpy as np
import pytest
from pandera.errors import SchemaError
from prefect import Task, flow

from eigenrank.schemas.results import RANKING
from eigenrank.tasks import compare, ingest, load_spec, orient, publish, score, screen, validate

from helpers import evaluate, eventually, quarters, spec_for, suppliers, task_states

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
    monkeypatch.setattr("eigenrank.methods.pca.coefficients", lambda *_: np.full(4, np.nan))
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


def test_a_flow_run_records_each_step_of_each_period(client, project):
    project.create(quarters("2024Q1", "2024Q2")).run("evaluate")
    (flow_run_id,) = project.values("SELECT DISTINCT flow_run_id FROM runs")
    assert client.read_flow_run(flow_run_id).state.is_completed()
    steps = ("validate", "screen", "orient", "score", "compare")
    expected = {"ingest", "publish", *(f"{step} 2024-Q{quarter}" for step in steps for quarter in (1, 2))}
    eventually(
        lambda: task_states(client, flow_run_id).items() >= dict.fromkeys(expected, "Completed").items()
    )
