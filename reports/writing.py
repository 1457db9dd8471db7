"""Write a published run's report and workbook, beside the warehouse."""

from collections.abc import Collection, Sequence
from pathlib import Path

from eigenrank.messages.errors import EigenrankError, did_you_mean
from eigenrank.reports.html import html_report
from eigenrank.reports.loading import load_report_data
from eigenrank.reports.page import file_name
from eigenrank.schemas.runs import Run
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job
from eigenrank.warehouse.files import make_folder, replacing, share_like
from eigenrank.warehouse.reading import list_runs, reading


def refresh_reports(
    spec: Spec, at_hand: Sequence[Run] = (), changed: Collection[str] = (), wanted: Collection[str] = ()
) -> tuple[Path | None, dict[str, Path]]:
    """The latest period's report, and by period those of others; none if the views show no period.

    Another period gets one if it is `wanted`, or has `changed` since one was written.
    """
    with reading(spec.warehouse):
        path, runs = report_folder(spec) / "report.html", list_runs(spec.warehouse, spec.name)
        shown = runs["period"][runs["is_current"]].tolist()
        if not shown:
            path.unlink(missing_ok=True)
            return None, {}
        page = period_page(spec, None, at_hand)
    written = {}
    for period in shown:
        own = period_folder(spec, period) / "report.html"
        if period in changed and own.with_suffix(".xlsx").exists():
            written[period] = write_reports(spec, period, None, None)[0]
        elif (period in wanted and period != shown[-1]) or (period in changed and own.exists()):
            content = page if period == shown[-1] else period_page(spec, period, at_hand)
            written[period] = save(own, content, spec)
    return save(path, page, spec), {shown[-1]: path} | written


def period_page(spec: Spec, period: str | None, at_hand: Sequence[Run] = ()) -> bytes:
    report = load_report_data(spec, period, at_hand)
    return html_report(report, report.groups).encode()


def period_folder(spec: Job, period: str, group: str | None = None) -> Path:
    return report_folder(spec) / file_name("-".join(filter(None, (period or "ranking", group))))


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
    folder = folder or period_folder(spec, report.run.period, group)
    contents = {
        "report.html": html_report(report, groups).encode(),
        "report.xlsx": workbook(report, groups),
    }
    return [save(folder / name, content, spec) for name, content in contents.items()]


def report_folder(spec: Job) -> Path:
    return spec.warehouse.parent / "reports" / file_name(spec.name)


def save(path: Path, content: bytes, spec: Job) -> Path:
    """Write a file whole or not at all, and as private as the warehouse, or else as the spec."""
    like = (spec.warehouse if spec.warehouse.exists() else spec.file or path.parent).stat()
    make_folder(path.parent, like)
    with replacing(path) as pending:
        pending.touch(0o600)
        pending.write_bytes(content)
        share_like(pending, like)
    return path
