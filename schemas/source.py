"""The part of a spec that says where the data is."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from eigenrank.schemas.section import Name, Section

_FILE_KEYS = ("sheet", "header_row", "encoding", "delimiter")


def _beside_spec(path: Path, info: ValidationInfo) -> Path:
    return ((info.context or {}).get("folder", Path()) / path.expanduser()).absolute()  # type: ignore[no-any-return]


SpecPath = Annotated[Path, AfterValidator(_beside_spec)]


class Source(Section):
    shorthand = "file"

    database: SpecPath | None = None
    table: Name | None = None
    query: Name | None = None
    file: SpecPath | None = None
    sheet: Name | None = None
    header_row: int | None = Field(default=None, ge=1)
    encoding: Name | None = None
    delimiter: Literal[",", ";", "tab", "|"] | None = None
    decimal: Literal[".", ","] | None = None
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
    def origin(self) -> str:
        """What messages call it."""
        return self.file.name if self.file else self.table or "The query"

    def without_folders(self) -> Self:
        return self.model_copy(update={"file" if self.file else "database": Path(self.path.name)})
