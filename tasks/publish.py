"""Write runs to the warehouse."""

from collections.abc import Sequence
from pathlib import Path

from prefect.runtime import flow_run

from eigenrank.schemas.errors import SpecError
from eigenrank.schemas.runs import RUNS, Run, describe_runs
from eigenrank.schemas.spec import Spec
from eigenrank.tasks.step import in_flow_run, report_progress, step
from eigenrank.warehouse.swap import editing
from eigenrank.warehouse.writing import insert_runs


@step
def publish(runs: Sequence[Run], spec: Spec) -> Path:
    """Add the runs to the spec's warehouse, all of them or none, and return its path."""
    if not spec.name:
        raise SpecError("The spec needs a name to publish under. Add name: suppliers.")
    records = describe_runs(runs, spec, flow_run.id if in_flow_run() else None)
    RUNS.validate(records)
    report_progress(f"Writing {spec.warehouse.name}")
    with editing(spec.warehouse) as connection:
        insert_runs(connection, records, runs)
    return spec.warehouse
