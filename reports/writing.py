"""Write a published run's report and workbook, beside the warehouse."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

from eigenrank.messages.errors import EigenrankError, did_you_mean
from eigenrank.reports.html import html_report
from eigenrank.reports.loading import load_report_data
from eigenrank.reports.page import file_name
from eigenrank.schemas.runs import Run
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job
from eigenrank.warehouse.reading import list_runs


def refresh_report(spec: Spec, at_hand: Sequence[Run] = ()) -> Path | None:
    """Write the report of the latest period, or delete it if the views show none."""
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
        "report.xlsx": workbook(report, groups),
    }
    return [save(folder / name, content, spec) for name, content in contents.items()]


def report_folder(spec: Job) -> Path:
    return spec.warehouse.parent / "reports" / file_name(spec.name)


def save(path: Path, content: bytes, spec: Job) -> Path:
    """Write a file whole or not at all, and as private as the warehouse."""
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
