"""The part of a spec that says where a cross-table has its entities, indicators and periods."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from eigenrank.spec.section import Name, Section

# The columns that a cross-table is melted into.
INDICATOR, VALUE = "(indicator)", "(value)"
# The roles that make a column of the tidy table, named as the spec names it.
KEY_ROLES = ("entity", "period", "group")

Role = Literal["entity", "period", "group", "indicator", "dimension", "unit", "skip"]
_ONE_OR_MORE = BeforeValidator(lambda written: written if isinstance(written, list | tuple) else [written])
Names = Annotated[tuple[Name, ...], _ONE_OR_MORE]


class Layout(Section):
    """What each header row names, and what else does: the file, the sheet, a title, sections or columns."""

    header: Annotated[
        tuple[Role | Literal["indicator_and_period", "breakdown"], ...],
        _ONE_OR_MORE,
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
        return [role for row in self.header for role in row.split("_and_")]

    @property
    def has_keys_across(self) -> bool:
        return any(role in KEY_ROLES for role in self.across)

    @property
    def around(self) -> dict[str, Any]:
        """The role of each place outside the header and the columns."""
        places = {"file": self.file, "sheet": self.sheet, "title": self.title, "section": self.section}
        return {place: role for place, role in places.items() if role}

    @property
    def roles(self) -> set[str]:
        """Everything that is not simply a column."""
        across = [] if self.value else self.across
        joined = [
            role for role, columns in (("indicator", self.indicator), ("period", self.period)) if columns
        ]
        return {*across, *self.around.values(), *joined}

    @property
    def melts(self) -> bool:
        """Whether a column may hold several indicators, or an entity's values lie in several rows."""
        elsewhere = {"indicator", "dimension"} & {*self.around.values()}
        return bool(self.has_keys_across or self.indicator or self.value or elsewhere)

    @property
    def is_long(self) -> bool:
        """Whether the table has a row for each value already, so that nothing needs rearranging."""
        stated = self.model_dump(exclude_defaults=True)
        return stated.keys() == {"indicator", "value"} and len(self.indicator) == 1

    @property
    def columns(self) -> tuple[str, ...]:
        """The source's columns that it takes names from."""
        return (*self.indicator, *self.period)
