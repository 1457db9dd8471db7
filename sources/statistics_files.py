"""The files of Stata, SPSS and SAS."""

import re
from collections import Counter
from typing import Any

import pandas as pd

from eigenrank.messages.errors import InputError
from eigenrank.schemas.coercion import as_numbers, as_text
from eigenrank.schemas.table import with_columns
from eigenrank.sources.names import fold_name
from eigenrank.sources.wanted import WantedColumns
from eigenrank.spec.source import Source

STATISTICS_FILES = {".dta": "dta", ".sav": "sav", ".zsav": "sav", ".por": "por", ".sas7bdat": "sas7bdat"}
# The column of a variable's value labels is called by the variable's name and this.
LABELS = " (label)"
_MOST_STEPS_OF_A_SCALE = 11
# Stata counts these from the start of 1960. Each has its number in a year, and the form that we read.
_STATA_PERIODS = {"h": (2, "{}-H{}"), "q": (4, "{}-Q{}"), "m": (12, "{}-{:02}")}
_SPSS_PERIODS = {"QYR": ("Q", "%Y-Q%q"), "MOYR": ("M", "%Y-%m")}
# pyreadstat converts only the formats that it lists, and any others that it is given.
_DATE_FORMATS = re.compile(r"%-?t?d|QYR|MOYR|WKYR|[AEJS]?DATE\d|YYQ|MONYY|YYMM")
_TIME_FORMATS = re.compile(r"%-?t[cC]|DATETIME|YMDHMS")


def read_statistics_file(source: Source, wanted: WantedColumns) -> tuple[pd.DataFrame, dict[str, str]]:
    """The rows, with their dates and value labels, and the variables' labels."""
    import pyreadstat

    path, kind = source.path, STATISTICS_FILES[source.path.suffix.lower()]
    read: Any = getattr(pyreadstat, f"read_{kind}")
    options = {"encoding": source.encoding.replace("_", "-")} if source.encoding and kind != "por" else {}
    try:
        formats = read(str(path), metadataonly=True, **options)[1].original_variable_types
        used = set(filter(None, formats.values()))
        rows, about = read(
            str(path),
            extra_date_formats=list(filter(_DATE_FORMATS.match, used)),
            extra_datetime_formats=list(filter(_TIME_FORMATS.match, used)),
            **options,
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path} cannot be read: {error}. Set source.encoding, or save it again, or as CSV."
        ) from None
    # A single-precision 60.1 is really 60.099998, which would fail a gate at 60.1.
    singles = {
        name: as_numbers(rows[name].astype("float32"), as_written=True)
        for name, stored in about.readstat_variable_types.items()
        if stored == "float" and rows[name].dtype.kind == "f"
    }
    rows = with_columns(rows, singles)
    rows = with_columns(rows, {name: _as_periods(rows[name], each or "") for name, each in formats.items()})
    labels = {name: label for name, label in about.column_names_to_labels.items() if label}
    return _with_value_labels(rows, about, wanted), labels


def _as_periods(column: "pd.Series[Any]", shown_as: str) -> "pd.Series[Any]":
    """A variable that is shown as halves, quarters or months, as text such as 2024-Q1. Any other as it is."""
    if stata := re.match(r"%-?t([hqm])", shown_as):
        count, form = _STATA_PERIODS[stata[1]]
        return column.map(
            lambda n: form.format(1960 + int(n) // count, int(n) % count + 1), na_action="ignore"
        )
    if spss := _SPSS_PERIODS.get(shown_as.rstrip("0123456789.")):
        return pd.to_datetime(column).dt.to_period(spss[0]).dt.strftime(spss[1])
    return column


def _with_value_labels(rows: pd.DataFrame, about: Any, wanted: WantedColumns) -> pd.DataFrame:
    """The rows with the value labels that are wanted: beside their codes, or in place of a column of names.

    A survey gets them beside every variable whose codes all have one, unless the file shows it to be a scale.
    """
    columns, named = {}, set(map(fold_name, wanted.columns))
    uses = Counter(tuple(labels.items()) for labels in about.variable_value_labels.values())
    for name, labels in about.variable_value_labels.items():
        codes = rows[name]
        is_scale = len(labels) <= _MOST_STEPS_OF_A_SCALE and (
            uses[tuple(labels.items())] > 1 or about.variable_measure.get(name) == "ordinal"
        )
        if wanted.is_survey:
            if codes.dropna().isin(list(labels)).all() and not is_scale:
                columns[name + LABELS] = codes.map(labels)
        elif fold_name(name + LABELS) in named:
            columns[name + LABELS] = codes.map(labels).fillna(as_text(codes))
        elif not wanted.may_be_number(name):
            # Two codes with one label are still two entities.
            shared, texts = Counter(labels.values()), as_text(pd.Series(list(labels)))
            distinct = {
                code: label if shared[label] == 1 else f"{label} [{text}]"
                for (code, label), text in zip(labels.items(), texts, strict=True)
            }
            columns[name] = codes.map(distinct).fillna(codes)
    return with_columns(rows, columns)
