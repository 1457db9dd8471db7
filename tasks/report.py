"""Write the report of a published run."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from eigenrank.messages.errors import EigenrankError, did_you_mean
from eigenrank.methods.arrays import Floats
from eigenrank.reports.html import html_report
from eigenrank.reports.loading import load_report_data
from eigenrank.reports.page import file_name
from eigenrank.reports.report_data import GroupResults
from eigenrank.reports.stored_model import stored_model
from eigenrank.schemas.publication import Publication
from eigenrank.schemas.runs import Run
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job
from eigenrank.tasks.runtime.flow_run import report_progress
from eigenrank.tasks.runtime.step import step
from eigenrank.warehouse.reading import list_runs


@step
def report(publication: Publication, spec: Spec) -> Publication:
    """Bring the report of the latest period up to date, if the views have changed."""
    if not spec.report or not publication.periods("current"):
        return publication
    report_progress("Writing the report")
    try:
        return replace(publication, report=refresh_report(spec, publication.runs))
    except OSError as error:
        raise EigenrankError(
            f"The results were published, but the report cannot be written: {error}. "
            "Correct that, or set report: false."
        ) from None


def refresh_report(spec: Spec, at_hand: Sequence[Run] = ()) -> Path | None:
    """It never outlives the ranking that it shows."""
    path = report_folder(spec) / "report.html"
    if not list_runs(spec.warehouse, spec.name)["is_current"].any():
        path.unlink(missing_ok=True)
        return None
    report = load_report_data(spec, at_hand=at_hand)
    return save(path, html_report(report, report.groups).encode(), spec)


def write_reports(spec: Spec, period: str | None, group: str | None, folder: Path | None) -> list[Path]:
    """report.html and report.xlsx of a period that the views show: the latest, by default."""
    from eigenrank.reports.workbook import workbook

    report = load_report_data(spec, period)
    groups = [each for each in report.groups if group in (None, each.name)]
    if not groups:
        hint = did_you_mean(group or "", (each.name for each in report.groups))
        raise EigenrankError(
            f'{spec.name} {report.run.period} has no ranked group "{group}".{hint} Correct --group.'
        )
    folder = folder or report_folder(spec) / file_name(
        "-".join(filter(None, (report.run.period or "ranking", group)))
    )
    contents = {
        "report.html": html_report(report, groups).encode(),
        "report.xlsx": workbook(report, groups, _worked_steps),
    }
    return [save(folder / name, content, spec) for name, content in contents.items()]


def report_folder(spec: Job) -> Path:
    return spec.warehouse.parent / "reports" / file_name(spec.name)


def save(path: Path, content: bytes, spec: Job) -> Path:
    """Whole or not at all, and as private as the warehouse."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pending = path.with_name(f".{uuid4().hex}.tmp")
    try:
        pending.touch(0o600)
        pending.write_bytes(content)
        if os.name != "nt":
            shutil.copymode(spec.warehouse, pending)
        return pending.replace(path)
    finally:
        pending.unlink(missing_ok=True)


def _worked_steps(group: GroupResults, values: Floats) -> tuple[Floats, Floats]:
    orientation, model = stored_model(group.weights, group.table("tree"), group.report.spec)
    oriented = orientation.apply(values)
    return oriented, (oriented - model.scaler.centre) / model.scaler.spread
