"""Where reports lie, what their files are called, and how one is saved."""

import re
from pathlib import Path

from eigenrank.reports.page import file_name
from eigenrank.spec.job import Job
from eigenrank.warehouse.files import make_folder, replacing, share_like

FRONT_PAGE = "index.html"
REPORT_PAGE, CARDS, CARDS_PAGE = "report.html", "scorecards", "scorecards.html"
_NOT_IN_A_FILE_NAME = re.compile(
    r'[\x00-\x1f\x7f<>:"/\\|?*]+|^[.\-\s]+|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))', re.IGNORECASE
)
_MOST_NAME_BYTES = 150


def site_folder(spec: Job) -> Path:
    """The folder of all specs' reports, beside the warehouse."""
    return spec.warehouse.parent / "reports"


def report_folder(spec: Job) -> Path:
    """The folder of one spec's reports."""
    return site_folder(spec) / file_name(spec.name)


def period_folder(spec: Job, period: str, group: str | None = None) -> Path:
    """The folder of a period's report, or of one group's in that period."""
    return report_folder(spec) / file_name("-".join(filter(None, (period or "ranking", group))))


def readable_stem(text: str) -> str:
    """The text as a file's name on any system, with as little changed as may be."""
    short = _NOT_IN_A_FILE_NAME.sub("_", text).encode()[:_MOST_NAME_BYTES].decode(errors="ignore")
    return short.rstrip(". ") or "_"


def save(path: Path, content: bytes, spec: Job) -> Path:
    """Write a file whole or not at all, with the permissions of the warehouse, or else of the spec."""
    like = (spec.warehouse if spec.warehouse.exists() else spec.file or path.parent).stat()
    make_folder(path.parent, like)
    with replacing(path) as pending:
        pending.touch(0o600)
        pending.write_bytes(content)
        share_like(pending, like)
    return path
