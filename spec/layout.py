"""The part of a spec that says where a cross-table has its entities, indicators and periods."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from eigenrank.spec.entries import OneOrMore
from eigenrank.spec.section import Name, Section

# The columns that a cross-table is melted into.
INDICATOR, VALUE = "(indicator)", "(value)"
# The roles that make a column of the tidy table, named as the spec names it.
KEY_ROLES = ("entity", "period", "group")

Role = Literal["entity", "period", "group", "indicator", "dimension", "unit", "skip"]
Names = Annotated[tuple[Name, ...], OneOrMore]


class Layout(Section):
    """Where a table names its entities, periods and indicators.

    A name may be in a header row, in the file's or sheet's name, in a title, over a section, or in a column.
    """

    header: Annotated[
        tuple[Role | Literal["indicator_and_period", "breakdown"], ...],
        OneOrMore,
        Field(min_length=1, max_length=6),
    ] = ("indicator",)
    keep: Names = ()
    file: Role | None = None
    sheet: Role | None = None
    title: Role | None = None
    title_row: int | None = Field(default=None, ge=1)
    section: Role | None = None
    indicator: Names = ()
    period: Names = ()
    value: Name | None = None
    fill_down: Names = ()
    skip: Names = ()

    @model_validator(mode="after")
    def _check_value(self) -> Self:
        if self.value and self.has_keys_across:
            raise ValueError("Key value is for a table with one column of values. Remove it, or header.")
        if self.title_row and not self.title:
            raise ValueError("Key title_row needs what the title names, as in title: indicator.")
        if bool(self.keep) != ("breakdown" in self.header):
            raise ValueError(
                "A header row that is a breakdown needs the label to read, and keep needs such a row: "
                "{header: [period, breakdown], keep: Total}."
            )
        return self

    @property
    def across(self) -> list[str]:
        """The role of each text in a column's header, from the top down."""
        return [role for row in self.header for role in row.split("_and_")]

    @property
    def has_keys_across(self) -> bool:
        """Whether the header names entities, periods or groups."""
        return any(role in KEY_ROLES for role in self.across)

    @property
    def around(self) -> dict[str, Any]:
        """The role of the file's name, the sheet's name, the title and the sections, where they have one."""
        places = {"file": self.file, "sheet": self.sheet, "title": self.title, "section": self.section}
        return {place: role for place, role in places.items() if role}

    @property
    def roles(self) -> set[str]:
        """The roles that the layout gives a place, and that therefore need no column of their own."""
        across = [] if self.value else self.across
        joined = [
            role for role, columns in (("indicator", self.indicator), ("period", self.period)) if columns
        ]
        return {*across, *self.around.values(), *joined}

    @property
    def melts(self) -> bool:
        """Whether the table is melted into a row for each value, and then widened again."""
        elsewhere = {"indicator", "dimension"} & {*self.around.values()}
        return bool(self.has_keys_across or self.indicator or self.value or elsewhere)

    @property
    def is_long(self) -> bool:
        """Whether the table has a row for each value already, so that nothing needs rearranging."""
        stated = self.model_dump(exclude_defaults=True)
        return stated.keys() == {"indicator", "value"} and len(self.indicator) == 1

    @property
    def columns(self) -> tuple[str, ...]:
        """The source's columns that hold the names of indicators or periods."""
        return (*self.indicator, *self.period)
