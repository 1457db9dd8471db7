"""Write runs to the warehouse, and look up what it already has."""

from collections.abc import Collection, Sequence

from eigenrank.messages.errors import SpecError
from eigenrank.schemas.publication import Memory, Publication
from eigenrank.schemas.runs import RUNS, Run, describe_runs
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.runtime.flow_run import flow_run_id, report_progress
from eigenrank.tasks.runtime.step import step
from eigenrank.warehouse import publishing, recalling


@step
def recall(spec: Spec, baseline_keys: Collection[str] = (), fingerprints: bool = False) -> Memory:
    """The stored baselines with these keys and, if asked, what lets unchanged periods be skipped."""
    if not spec.warehouse.exists() or not (baseline_keys or fingerprints):
        return Memory()
    return recalling.recall(spec.warehouse, spec.name, baseline_keys, fingerprints)


@step
def publish(runs: Sequence[Run], spec: Spec, restore: bool = False) -> Publication:
    """Add the runs to the spec's warehouse, all of them or none. `restore` shows withdrawn periods again."""
    if not spec.name:
        raise SpecError("The spec needs a name to publish under. Add name: suppliers.")
    records = describe_runs([run for run in runs if not run.skipped], spec, flow_run_id())
    RUNS.validate(records)
    report_progress(f"Writing {spec.warehouse.name}")
    return publishing.publish(spec.warehouse, records, runs, restore)
