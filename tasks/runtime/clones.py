"""Load a flow's spec, which a worker may have pulled into a folder that it throws away after the run."""

import tempfile
from pathlib import Path

from prefect.client.orchestration import get_client
from prefect.context import FlowRunContext

from eigenrank.messages.errors import SpecError
from eigenrank.spec.job import Job
from eigenrank.spec.loading import load_publishable


def load_for_run[J: Job](spec: str, kind: type[J]) -> J:
    loaded = load_publishable(spec, kind)
    if Path(spec).expanduser().is_absolute() or not _is_in_clone():
        return loaded
    require_lasting_warehouse(loaded, Path.cwd())
    return loaded.pulled_as(Path(spec))


def require_lasting_warehouse(spec: Job, clone: Path) -> None:
    """Refuse a warehouse whose path is relative to the spec, or lies in the clone."""
    if spec.warehouse.is_relative_to(clone.absolute()) or spec.warehouse.resolve().is_relative_to(
        clone.resolve()
    ):
        raise SpecError(
            f"{spec.name}: a worker pulls this spec into a folder that is thrown away, and its warehouse "
            "would go with it. Give the absolute path of a lasting place on the worker, as in "
            "warehouse: /srv/eigenrank/warehouse.duckdb."
        )


def _is_in_clone() -> bool:
    """Whether a worker has fetched or copied the working directory for this run."""
    context = FlowRunContext.get()
    if not (
        context and context.flow_run and context.flow_run.deployment_id and context.flow_run.work_pool_name
    ):
        return False
    with get_client(sync_client=True) as client:
        steps = client.read_deployment(context.flow_run.deployment_id).pull_steps or []
    names = {name.rpartition(".")[2] for step in steps for name in step}
    if any(name.startswith(("git_clone", "pull_")) for name in names):
        return True
    in_temporary_folder = Path.cwd().resolve().is_relative_to(Path(tempfile.gettempdir()).resolve())
    return in_temporary_folder and "set_working_directory" not in names
