"""The part of a spec that says where the data is."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import expanduser
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from eigenrank.schemas.cells import fold_name
from eigenrank.schemas.section import Name, Section

_FILE_KEYS = ("sheet", "header_row", "encoding", "delimiter", "decimal", "percent", "date_order")


def _beside_spec(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / expanduser(path)).absolute()  # noqa: PTH111  (pathlib's raises on a name such as ~$a.xlsx)


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name.removesuffix("-sig")
    except LookupError:
        raise ValueError(f'Unknown encoding "{name}". Use a name like utf-8, gb18030 or cp1252.') from None


SpecPath = Annotated[Path, AfterValidator(_beside_spec)]


class Source(Section):
    shorthand = "file"

    database: SpecPath | None = None
    table: Name | None = None
    query: Name | None = None
    file: SpecPath | None = None
    sheet: Name | None = None
    header_row: int | None = Field(default=None, ge=1)
    encoding: Annotated[Name, AfterValidator(_encoding)] | None = None
    delimiter: Literal[",", ";", "tab", "|"] | None = None
    decimal: Literal[".", ","] | None = None
    percent: Literal["fraction", "points"] | None = None
    date_order: Literal["dmy", "mdy"] | None = None

    @model_validator(mode="after")
    def _check_one_relation(self) -> Self:
        if bool(self.database) == bool(self.file):
            raise ValueError("Give either file, or database with a table or query.")
        if self.file and (self.table or self.query):
            raise ValueError("Keys table and query are for a database. A workbook has sheet.")
        if self.database and bool(self.table) == bool(self.query):
            raise ValueError("Give either table (a table or view) or query.")
        if self.database and (misplaced := [key for key in _FILE_KEYS if getattr(self, key)]):
            raise ValueError(f"Key {misplaced[0]} is for a file, not a database.")
        return self

    @property
    def path(self) -> Path:
        return self.file or self.database or Path()

    @property
    def is_queryable(self) -> bool:
        """Whether DuckDB can read a part of it."""
        return bool(self.database) or self.path.suffix.lower() in (".parquet", ".pq")

    @property
    def origin(self) -> str:
        """What messages call it."""
        return self.file.name if self.file else self.table or "The query"

    def without_folders(self) -> Self:
        return self.model_copy(update={"file" if self.file else "database": Path(self.path.name)})


@dataclass(frozen=True)
class Wanted:
    """What a spec needs of its source: `columns`, among them a row's `keys`, `numbers`, and the `time`."""

    columns: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    compared_above_one: tuple[str, ...] = ()
    time: str | None = None
    needs_zone: bool = False
    everything: bool = False
    # The least and the greatest `time`, as the source holds them, of the rows wanted.
    between: tuple[object, object] | None = None

    def among(self, names: Sequence[str]) -> list[int]:
        """Which of a source's columns to read. A misspelt name needs them all, for a suggestion."""
        folded = list(map(fold_name, names))
        sought = set(map(fold_name, self.columns))
        everything = self.everything or not sought <= set(folded)
        return [position for position, name in enumerate(folded) if name and (everything or name in sought)]

    def may_be_number(self, name: str) -> bool:
        return fold_name(name) not in map(fold_name, (*self.keys, *self.texts))
