"""What every kind of spec has: a name, a source, a warehouse and a schedule."""

from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Annotated, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, Field, PrivateAttr, ValidationError

from eigenrank.messages.errors import SpecError, did_you_mean
from eigenrank.messages.words import Language
from eigenrank.spec.notify import Notify
from eigenrank.spec.schedule import Schedule
from eigenrank.spec.section import Name, Section, describe
from eigenrank.spec.source import Destination, Source, SpecPath

Expression = Annotated[Name, Field(max_length=20_000)]


def _timezone(name: str) -> str:
    if name not in (known := available_timezones()):
        raise ValueError(
            f'Unknown time zone "{name}".{did_you_mean(name, known)} Use a name like Asia/Shanghai.'
        )
    return name


def _warehouse(path: Path) -> Path:
    if path.name.lower().partition(".")[0] == "run_history":
        raise ValueError("DuckDB could not tell this file from the schema run_history in it. Rename it.")
    return path


class Job(Section):
    """A spec of any kind, with the keys that rankings, monitors and factor analyses share."""

    kind: str = ""
    name: str = ""
    source: Source | None = None
    columns: dict[Name, Expression] = Field(default_factory=dict, max_length=1_000)
    where: Expression | None = None
    warehouse: Annotated[SpecPath, AfterValidator(_warehouse)] = Field(
        default=Path("warehouse.duckdb"), validate_default=True
    )
    publish_to: Destination | None = None
    timezone: Annotated[str, AfterValidator(_timezone)] | None = None
    schedule: Schedule | None = None
    # Whom a spec tells bears on no result, so it is in no stored spec and no fingerprint.
    notify: Notify | None = Field(default=None, exclude=True)
    language: Language = "en"
    report: bool = True
    _file: Path | None = PrivateAttr(None)
    _is_pulled: bool = PrivateAttr(False)

    @classmethod
    def parse(cls, written: object, folder: Path = Path(), place: str = "The spec") -> Self:
        """Check a spec's contents, and resolve its paths against `folder`."""
        try:
            contents = dict(written) if isinstance(written, Mapping) else written
            return cls.model_validate(contents, context={"folder": folder})
        except ValidationError as error:
            problems = [
                describe(problem)
                for problem in error.errors()
                if problem["type"] != "default_factory_not_called"
            ]
            raise SpecError(f"{place} is not valid.", problems) from None

    def read_from(self, file: Path) -> Self:
        self._file = file.absolute()
        return self

    @property
    def file(self) -> Path | None:
        """The file that the spec was read from, if any."""
        return self._file

    def pulled_as(self, file: Path) -> Self:
        """Note that a worker has pulled the spec, and that this is its path within its repository."""
        self._file, self._is_pulled = file, True
        return self

    @property
    def place(self) -> Path | None:
        """The path that identifies the spec's file.

        Each clone by a worker lies somewhere else, so a pulled spec counts as lying beside its warehouse.
        """
        return self.warehouse.parent / self._file if self._file and self._is_pulled else self._file

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.timezone) if self.timezone else UTC

    def now(self) -> datetime:
        return datetime.now(self.zone)

    def portable(self) -> Self:
        """The spec without its source's folders, which change when a project is moved."""
        return self.model_copy(update={"source": self.source and self.source.without_folders()})

    def as_stored(self) -> str:
        """The spec as the warehouse keeps it: JSON with every default filled in, and with no folders."""
        return self.portable().model_dump_json(exclude={"warehouse", "publish_to"})
