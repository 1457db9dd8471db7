"""The part of a spec that says where the data is."""

import codecs
import re
from os.path import expanduser
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from eigenrank.spec.section import Name, Section

PARQUET = (".parquet", ".pq")
_TABLE_KEYS = ("sheet", "sheets", "header_row", "ends_before")
_FILE_KEYS = (*_TABLE_KEYS, "encoding", "delimiter", "decimal", "percent", "date_order")


def _beside_spec(path: Path, info: ValidationInfo) -> Path:
    if re.match(r"\w\w[\w+]*:/", path.as_posix()):
        raise ValueError(
            "This is a URL, not a path. Put it in an environment variable, and name that as url_env."
        )
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / expanduser(path)).absolute()  # noqa: PTH111  (pathlib's raises on a name such as ~$a.xlsx)


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name.removesuffix("-sig")
    except LookupError:
        raise ValueError(f'Unknown encoding "{name}". Use a name like utf-8, gb18030 or cp1252.') from None


def _variable_name(written: Any) -> Any:
    # The message leaves out what was written, which may be the URL with its password.
    if not (isinstance(written, str) and re.fullmatch(r"[A-Za-z_]\w*", written)):
        raise ValueError(
            "Give the name of an environment variable that holds the URL, such as BI_DATABASE_URL."
        )
    return written


UrlVariable = Annotated[str, BeforeValidator(_variable_name)]
SpecPath = Annotated[Path, AfterValidator(_beside_spec)]


class Source(Section):
    """Where the data is: a file or folder, or a table or query in DuckDB or PostgreSQL."""

    shorthand = "file"

    database: SpecPath | None = None
    url_env: UrlVariable | None = None
    table: Name | None = None
    query: Name | None = None
    file: SpecPath | None = None
    sheet: Name | None = None
    sheets: Annotated[tuple[Name, ...], Field(min_length=1)] | None = None
    header_row: int | None = Field(default=None, ge=0)
    ends_before: Name | None = None
    encoding: Annotated[Name, AfterValidator(_encoding)] | None = None
    delimiter: Literal[",", ";", "tab", "|"] | None = None
    decimal: Literal[".", ","] | None = None
    percent: Literal["fraction", "points"] | None = None
    date_order: Literal["dmy", "mdy"] | None = None

    @model_validator(mode="after")
    def _check_one_relation(self) -> Self:
        if sum(map(bool, (self.file, self.database, self.url_env))) != 1:
            raise ValueError("Give either file, or database or url_env with a table or query.")
        if self.file and (self.table or self.query):
            raise ValueError("Keys table and query are for a database. A workbook has sheet.")
        if not self.file and bool(self.table) == bool(self.query):
            raise ValueError("Give either table (a table or view) or query.")
        if not self.file and (misplaced := [key for key in _FILE_KEYS if getattr(self, key) is not None]):
            raise ValueError(f"Key {misplaced[0]} is for a file, not a database.")
        if self.sheet and self.sheets:
            raise ValueError("Give sheet or sheets, not both.")
        return self

    @property
    def path(self) -> Path:
        return self.file or self.database or Path()

    @property
    def is_queryable(self) -> bool:
        """Whether the source is a database or one Parquet file, of which a query can read just a part."""
        return not self.file or (self.path.suffix.lower() in PARQUET and not self.is_several)

    @property
    def is_several(self) -> bool:
        """Whether `file` is a folder, or a pattern such as kpis/*.csv."""
        return bool(self.file) and (self.path.is_dir() or ("*" in self.path.name and not self.path.exists()))

    @property
    def origin(self) -> str:
        """The source's name in messages."""
        return self.file.name if self.file else self.table or "The query"

    def without_folders(self) -> Self:
        if self.url_env:
            return self
        return self.model_copy(update={"file" if self.file else "database": Path(self.path.name)})


class Destination(Section):
    """A schema in the PostgreSQL database whose URL is in an environment variable."""

    shorthand = "url_env"

    url_env: UrlVariable
    schema_name: Annotated[Name, Field(alias="schema", max_length=63)] = "eigenrank"
