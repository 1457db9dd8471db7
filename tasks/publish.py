"""Write runs to the warehouse, and look up what it already has."""

from collections.abc import Collection, Sequence
from typing import cast

from eigenrank.messages.errors import SpecError, WarehouseError, listed
from eigenrank.schemas.runs import RUNS, Run, describe_runs, failures_of
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job
from eigenrank.tasks.publication import IncompletePublicationError, Publication
from eigenrank.tasks.runtime.flow_run import flow_run_id, report_progress
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import Compared, Memory
from eigenrank.tasks.tabulation.tabulate import tabulate
from eigenrank.warehouse import publishing, recalling
from eigenrank.warehouse.postgres.copying import update_postgres


@step
def recall(spec: Spec, baseline_keys: Collection[str] | None = None, fingerprints: bool = False) -> Memory:
    """Look up what earlier runs left in the warehouse.

    Args:
        baseline_keys: Which stored baselines to read. By default, the latest of every key.
        fingerprints: Whether to read what lets unchanged periods be skipped.
    Returns:
        The baselines and fingerprints, for `orient`. They are empty if there is no warehouse yet.
    Raises:
        WarehouseError: The warehouse cannot be read.
    """
    path, name = spec.warehouse, spec.name
    stored = recalling.baselines(path, name, baseline_keys) if spec.baseline != "each" else {}
    skipped = spec.period.skip if spec.period else ()
    return Memory(
        recalling.fingerprints(path, name) if fingerprints else {},
        {key: each for key, each in stored.items() if not each.rows["period"].isin(skipped).any()},
        recalling.kept_baselines(path, name) if spec.baseline != "each" else frozenset(),
    )


@step
def publish(
    runs: Sequence[Run | Compared],
    spec: Job,
    restore: bool = False,
    *,
    replace: bool = False,
    in_source: Sequence[str] = (),
    with_postgres: bool = True,
) -> Publication:
    """Add runs to the spec's warehouse, all of them or none, and bring its copies up to date.

    Args:
        runs: Results of `tabulate`, `watch` or `find_factors`; or of `compare`, which are tabulated first.
        restore: Whether to show withdrawn periods among them again.
        replace: Whether this spec may take the place of a different one of the same name.
        in_source: For a run of the whole source, all of its periods. Shown periods that they contradict
            are retired.
        with_postgres: Whether to update `publish_to` now. If not, `copy_to_postgres` does it later.
    Returns:
        What became of each run, and whose rank moved.
    Raises:
        SpecError: The spec has no name.
        WarehouseError: The warehouse is held by another program, cannot be written, or has results that
            these would wrongly replace. It is then as it was.
        IncompletePublicationError: The warehouse has the runs, but PostgreSQL does not.
    """
    if not spec.name:
        raise SpecError("The spec needs a name to publish under. Add name: suppliers.")
    ready = [tabulate(each, cast(Spec, spec)) if isinstance(each, Compared) else each for each in runs]
    records = describe_runs(ready, spec, flow_run_id())
    RUNS.validate(records)
    report_progress(f"Writing {spec.warehouse.name}")
    stored = publishing.publish(spec, records, ready, in_source, restore, replace)
    publication = Publication(
        spec.warehouse,
        ready,
        stored.states,
        stored.revisions,
        retired=stored.leftovers.retired,
        failures=failures_of(ready, spec),
        repeats=stored.repeats,
        unshown=stored.unshown,
    )
    if doubtful := stored.leftovers.doubtful:
        publication = publication.with_problem(
            f"{spec.name} still shows {listed(doubtful)} as its latest, and the source ends with "
            f"{in_source[-1]}. If that was a mistake, run: eigenrank withdraw SPEC --period {doubtful[-1]}. "
            "If this source is only a part of the history, name its periods with --period, or backfill them."
        )
    return copy_to_postgres.fn(publication, spec, replace) if with_postgres else publication


@step
def copy_to_postgres(publication: Publication, spec: Job, replace: bool = False) -> Publication:
    """Make the spec's `publish_to`, if it has one, equal to the warehouse.

    Args:
        publication: The result of `publish`.
        replace: Whether this spec may take the place of another warehouse's spec of the same name.
    Returns:
        The publication, unchanged.
    Raises:
        IncompletePublicationError: The warehouse has the runs, but PostgreSQL does not.
    """
    try:
        update_postgres(spec, replace=replace)
    except WarehouseError as error:
        raise IncompletePublicationError(publication.with_problem(str(error))) from None
    return publication
