"""Write published results for people to read: reports, scorecards and Data Docs."""

from collections.abc import Collection
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from eigenrank.messages.errors import EigenrankError, did_you_mean
from eigenrank.messages.words import Language
from eigenrank.progress import with_bar
from eigenrank.schemas.views import RESULT_VIEWS
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job
from eigenrank.spec.loading import SpecLike, load_publishable
from eigenrank.tasks.series import report_series
from eigenrank.tasks.shelf import write_reports, write_scorecards
from eigenrank.warehouse.reading import read_view

Folder = str | PathLike[str] | None


@dataclass(frozen=True)
class Scorecards:
    """A period's scorecards: their `folder`, the `cards`, and the mail `drafts`, none of which is sent."""

    folder: Path
    cards: list[Path]
    drafts: list[Path]


def report(
    spec: SpecLike,
    period: str | int | None = None,
    *,
    out: Folder = None,
    group: str | None = None,
    language: Language | None = None,
    format: str | None = None,
) -> list[Path]:
    """Write the report of a published ranking, monitor or factor analysis, and return its files.

    Args:
        period: By default, the latest that is published.
        out: The folder to write to. By default, reports/NAME/PERIOD beside the warehouse.
        group: The only group to report on.
        language: en or zh. By default, the spec's.
        format: html, xlsx, docx or pdf. By default, a ranking gets html and xlsx. The others have only html.
    """
    _require_choice("format", format, ("html", "xlsx", "docx", "pdf"))
    _require_choice("language", language, get_args(Language))
    settings: Any = load_publishable(spec, Job)
    if isinstance(settings, Spec):
        formats = [format] if format else ["html", "xlsx"]
        return write_reports(settings, _as_text(period), _as_text(group), _as_path(out), formats, language)
    if format not in (None, "html"):
        raise EigenrankError(
            f"Only a ranking has the format {format}. Leave out the format, and print the page for a PDF."
        )
    return [report_series(settings, _as_path(out), language=language)]


def scorecards(
    spec: SpecLike,
    period: str | int | None = None,
    *,
    out: Folder = None,
    language: Language | None = None,
    format: str = "html",
) -> Scorecards:
    """Write a card for each entity of a published period. A card names no other entity, so it can be sent.

    Args:
        period: By default, the latest that is published.
        out: The folder to write to. By default, reports/NAME/PERIOD/scorecards beside the warehouse.
        language: en or zh. By default, the spec's.
        format: html or pdf.
    """
    _require_choice("format", format, ("html", "pdf"))
    _require_choice("language", language, get_args(Language))
    settings = load_publishable(spec, Spec)
    folder, paths = write_scorecards(settings, _as_text(period), _as_path(out), format, language, with_bar)
    resolved = folder.resolve()
    cards, drafts = (
        [path for path in paths if path.parent == resolved and path.suffix == suffix]
        for suffix in (f".{format}", ".eml")
    )
    return Scorecards(folder, cards, drafts)


def data_docs(spec: SpecLike, out: Folder = None) -> Path | None:
    """Write Great Expectations' Data Docs for the last attempt at each period.

    Args:
        out: The folder to write to. By default it lies beside the spec, and ends in _data_docs.
    Returns:
        Their front page, or None if no run has checked a `range` or `expectations`.
    """
    # Great Expectations takes seconds to import.
    from eigenrank.reports.data_docs import write_data_docs

    settings = load_publishable(spec, Spec)
    checks = read_view(settings.warehouse, RESULT_VIEWS["checks"], settings.name)
    if checks.empty:
        return None
    beside = settings.file or settings.warehouse
    return write_data_docs(checks, _as_path(out) or beside.with_name(f"{beside.stem}_data_docs"))


def _require_choice(argument: str, given: str | None, choices: Collection[str]) -> None:
    if given is not None and given not in choices:
        hint = did_you_mean(str(given), choices)
        raise ValueError(f'{argument}: "{given}" is not a choice.{hint} Use {", ".join(choices)}.')


def _as_text(name: str | int | None) -> str | None:
    return None if name is None else str(name)


def _as_path(folder: Folder) -> Path | None:
    return None if folder is None else Path(folder).expanduser()
