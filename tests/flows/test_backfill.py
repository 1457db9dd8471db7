from datetime import date

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from prefect.client.schemas.filters import ArtifactFilter, LogFilter

from eigenrank import InputError
from eigenrank.flows import ranking
from eigenrank.sources import condensing
from eigenrank.tasks import ingest, load_spec, validate

from helpers import evaluate, eventually, findings, quarters, suppliers, task_states

YEAR = quarters("2024Q1", "2024Q2", "2024Q3", "2024Q4")
VALUES = "SELECT * EXCLUDE (run_id, published_at) FROM ranking ORDER BY period, entity"


def backfill(project, *options, first="2024Q1", last="2024Q4", succeeds=True):
    return project.run("backfill", "--from", first, "--to", last, "--direct", *options, succeeds=succeeds)


def artifacts_of(client, flow_run_id):
    """Their texts by key, in the order of the UI."""
    artifacts = client.read_artifacts(artifact_filter=ArtifactFilter(flow_run_id={"any_": [flow_run_id]}))
    in_order = sorted(artifacts, key=lambda each: each.id, reverse=True)
    return {each.key: each.data for each in in_order if each.type == "markdown"}


def run_counts(project):
    return project.values("SELECT count(*) FROM runs GROUP BY period ORDER BY period")


def test_a_repeat_skips_what_is_unchanged_unless_forced_and_leaves_the_values(project):
    backfill(project.create(YEAR), first="2024", last="2024")
    before = project.query(VALUES)
    project.load(YEAR.sample(frac=1, random_state=0))
    assert "Unchanged, so skipped: 2024-Q1, 2024-Q2, 2024-Q3, 2024-Q4" in backfill(project)
    assert run_counts(project) == [1, 1, 1, 1]
    assert "moved" not in backfill(project, "--force", first="Q2 2024", last="2024-Q3")
    assert run_counts(project) == [1, 2, 2, 1]
    assert project.query(VALUES).equals(before)
    backfill(project.configure(outliers="winsorize"))
    assert run_counts(project) == [2, 3, 3, 2]


def test_a_rerun_says_whose_rank_moved(project):
    backfill(project.create(YEAR))
    first, second = project.values(
        "SELECT entity FROM ranking WHERE period = '2024-Q2' AND rank <= 2 ORDER BY rank"
    )
    swapped = YEAR.copy()
    swapped.loc[40:79, "supplier"] = swapped["supplier"].replace({first: second, second: first})
    project.load(swapped)
    output = " ".join(backfill(project).split())
    assert all(phrase in output for phrase in ("2024-Q2: 2 ranks moved", f"{first} 1 → 2", f"{second} 2 → 1"))
    assert run_counts(project) == [1, 2, 1, 1]


@pytest.mark.slow
def test_a_correction_reaches_the_period_that_borrowed_the_value(project):
    frame = YEAR.copy()
    frame.loc[40, "a"] = None
    backfill(project.create(frame, missing="previous"))
    frame.loc[0, "a"] += 1
    project.load(frame)
    backfill(project)
    assert run_counts(project) == [2, 2, 1, 1]


@pytest.mark.slow
def test_a_period_that_failed_is_not_skipped_once_its_data_is_as_before(project):
    backfill(project.create(YEAR))
    project.load(pd.concat([YEAR, YEAR[:1]]))
    backfill(project, succeeds=False)
    project.load(YEAR)
    backfill(project)
    assert project.values("SELECT DISTINCT last_status FROM freshness") == ["succeeded"]


@pytest.mark.parametrize(
    ("first", "last", "phrase"), [("2024Q3", "2024Q1", "Swap"), ("soon", "2024", '"soon" is not a period')]
)
def test_a_range_that_makes_no_sense_is_refused(project, first, last, phrase):
    assert phrase in backfill(project.create(YEAR), first=first, last=last, succeeds=False)


def test_an_unfinished_period_is_evaluated_only_when_named(project):
    coming = f"{date.today().year + 1}-Q1"
    frame = quarters("2024Q4", coming)
    assert findings(evaluate(frame), "unfinished_period")["period"].tolist() == ["2024-Q4"]
    project.create(frame).evaluate()
    assert project.values("SELECT period FROM runs") == ["2024-Q4"]
    project.evaluate("--period", coming)
    assert project.values(
        "SELECT severity FROM findings WHERE code = 'unfinished_period' ORDER BY period"
    ) == ["note", "warning"]


def test_a_period_with_far_fewer_entities_is_pointed_out():
    assert findings(evaluate(YEAR[:60]), "few_entities")["period"].tolist() == ["2024-Q2"]


def test_a_flow_run_publishes_the_good_periods_and_fails_naming_the_bad(client, project):
    frame = pd.concat([YEAR[:120], YEAR[50:51]]).replace({"S00": "[x](http://a.b) <img> | *y*"})
    project.create(frame, report=True).run("backfill", "--from", "2024Q1", "--to", "2024Q4", succeeds=False)
    assert project.values("SELECT period FROM verdicts ORDER BY 1") == ["2024-Q1", "2024-Q3"]
    (flow_run_id,) = project.values("SELECT DISTINCT flow_run_id FROM runs")
    run = client.read_flow_run(flow_run_id)
    assert run.name == "suppliers 2024-Q1 to 2024-Q4"
    assert run.state.is_failed()
    assert "Not published: 2024-Q2, 2024-Q4" in run.state.message

    expected = {f"evaluate 2024-Q{number}": "Completed" if number % 2 else "Failed" for number in range(1, 5)}
    eventually(lambda: task_states(client, flow_run_id).items() >= expected.items())
    texts = artifacts_of(client, flow_run_id)
    assert all(
        phrase in texts["suppliers-summary"]
        for phrase in ("2 published, 2 failed", "more than one row", "report.html")
    )
    assert list(texts) == ["suppliers-summary", "suppliers-2024-q3-ranking", "suppliers-2024-q1-ranking"]
    assert "current" not in texts["suppliers-2024-q1-ranking"]
    rendered = MarkdownIt().enable("table").render(texts["suppliers-2024-q1-ranking"])
    assert "<td>[x](http://a.b) &lt;img&gt; | *y*</td>" in rendered


def test_a_mistake_in_a_form_or_the_spec_has_a_summary_and_no_traceback(client, project):
    project.create(YEAR)
    for settings, phrase in (({}, "Swap"), ({"method": "pcaa"}, '"pcaa"')):
        state = ranking.backfill(
            str(project.configure(**settings).spec), "2024Q3", "2024Q1", return_state=True
        )
        run_id = state.state_details.flow_run_id
        assert phrase in artifacts_of(client, run_id)["suppliers-summary"]

        def log(run_id=run_id):
            lines = client.read_logs(LogFilter(flow_run_id={"any_": [run_id]}))
            return "\n".join(each.message for each in lines)

        eventually(lambda log=log: "Finished in state Failed('Flow" in log())
        assert "Traceback" not in log()


def test_a_publication_is_an_event_and_a_differing_draft_is_never_called_unchanged(client, project):
    def run():
        state = ranking.backfill(str(project.spec), "2024Q1", "2024Q1", return_state=True)
        return artifacts_of(client, state.state_details.flow_run_id)["drafted-summary"]

    def events():
        wanted = {
            "event": {"name": ["eigenrank.results.published"]},
            "resource": {"id": ["eigenrank.evaluation.drafted"]},
        }
        return client._client.post("/events/filter", json={"filter": wanted}).json()["events"]

    project.create(YEAR, name="drafted")
    run()
    project.run("lock", "--period", "2024Q1")
    project.load(quarters("2024Q2", "2024Q1"))
    assert "1 locked, kept as a draft" in run()
    assert "unchanged" not in run().lower()
    (event,) = eventually(events)
    leaders = project.values("SELECT entity FROM ranking WHERE rank <= 3 ORDER BY rank")
    assert (event["payload"]["period"], event["payload"]["leaders"]) == ("2024-Q1", leaders)


def test_a_run_is_named_after_its_spec_and_the_ranking_artifact_has_the_top_of_every_group(client, project):
    project.create(
        suppliers(240).assign(region=np.repeat(["east", "north", "west"], 80)), group="region", report=False
    )
    state = ranking.evaluate(str(project.spec), return_state=True)
    run = client.read_flow_run(state.state_details.flow_run_id)
    assert run.name == "suppliers"
    artifacts = client.read_artifacts(artifact_filter=ArtifactFilter(flow_run_id={"any_": [run.id]}))
    assert "| west | 1 |" in next(each.data for each in artifacts if each.key == "suppliers-ranking")


@pytest.mark.parametrize("period", ["2024Q2", "2024Q4"], ids=["a neighbour is unread", "it is unread itself"])
def test_a_period_that_a_large_source_was_not_read_for_is_refused(project, monkeypatch, period):
    monkeypatch.setattr(condensing, "LEAST_ROWS", 0)
    spec = load_spec(project.create(YEAR).spec)
    with pytest.raises(InputError, match="read only for 2024-Q1"):
        validate(ingest(spec, ["2024Q1"]), period, spec)
