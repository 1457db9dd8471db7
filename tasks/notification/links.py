"""Where the reader of a message finds the report."""

from os.path import relpath
from pathlib import Path
from urllib.parse import quote

from eigenrank.reports.writing import REPORT_PAGE, period_folder, report_folder
from eigenrank.spec.job import Job
from eigenrank.tasks.runtime.served import served_reports


def report_address(spec: Job, period: str, written: Path | None) -> str:
    """The report's web address, if anything serves it; or else the URI of the `written` file, if any."""
    site, served = spec.notify.reports_url if spec.notify else None, served_reports()
    if served:
        # Every page is made on request, so the address can be the period's own, which lasts.
        written = (period_folder(spec, period) if period else report_folder(spec)) / REPORT_PAGE
    if not written:
        return ""
    if base := site or served:
        folder = report_folder(spec)
        return f"{base}/{quote(Path(folder.name, relpath(written.resolve(), folder.resolve())).as_posix())}"
    return written.resolve().as_uri()
