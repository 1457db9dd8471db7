"""Write runs to the warehouse, and look up what it already has."""

from collections.abc import Collection, Sequence
from typing import cast

from eigenrank.messages.errors import SpecError
from eigenrank.schemas.runs import RUNS, Run, describe_runs
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job
from eigenrank.tasks.publication import Publication
from eigenrank.tasks.runtime.flow_run import flow_run_id, report_progress
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import Compared, Memory
from eigenrank.tasks.tabulation.tabulate import tabulate
from eigenrank.warehouse import publishing, recalling


@step
def recall(spec: Spec, baseline_keys: Collection[str] | None = None, fingerprints: bool = False) -> Memory:
    """Look up what earlier runs left in the warehouse.

    Args:
        baseline_keys: Which stored baselines to read. By default, the latest of every key.
        fingerprints: Whether to read what lets unchanged periods be skipped.
    Returns:
        Those, for `orient`. They are empty if there is no warehouse yet.
    Raises:
        WarehouseError: The warehouse cannot be read.
    """
    path, name = spec.warehouse, spec.name
    return Memory(
        recalling.fingerprints(path, name) if fingerprints else {},
        recalling.baselines(path, name, baseline_keys) if spec.baseline != "each" else {},
    )


@step
def publish(runs: Sequence[Run | Compared], spec: Job, restore: bool = False) -> Publication:
    """Add runs to the spec's warehouse, all of them or none.

    Args:
        runs: Results of `tabulate`, `watch` or `find_factors`; or of `compare`, which are tabulated first.
        restore: Whether to show withdrawn periods among them again.
    Returns:
        What became of each run, and whose rank moved.
    Raises:
        SpecError: The spec has no name.
        WarehouseError: The warehouse is held by another program, or cannot be written. It is then as it was.
    """
    if not spec.name:
        raise SpecError("The spec needs a name to publish under. Add name: suppliers.")
    ready = [tabulate(each, cast(Spec, spec)) if isinstance(each, Compared) else each for each in runs]
    new = [run for run in ready if not run.skipped]
    records = describe_runs(new, spec, flow_run_id())
    RUNS.validate(records)
    report_progress(f"Writing {spec.warehouse.name}")
    return Publication(spec.warehouse, ready, *publishing.publish(spec.warehouse, records, new, restore))
