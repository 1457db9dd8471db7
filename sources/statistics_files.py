"""The files of Stata, SPSS and SAS."""

from pathlib import Path
from typing import Any

import pandas as pd

from eigenrank.messages.errors import InputError
from eigenrank.sources.wanted import WantedColumns

STATISTICS_FILES = {".dta": "dta", ".sav": "sav", ".zsav": "sav", ".por": "por", ".sas7bdat": "sas7bdat"}


def read_statistics_file(path: Path, wanted: WantedColumns) -> tuple[pd.DataFrame, dict[str, str]]:
    """The rows, and the variables' labels. A coded column of names is read as its value labels."""
    import pyreadstat

    read: Any = getattr(pyreadstat, f"read_{STATISTICS_FILES[path.suffix.lower()]}")
    try:
        rows, about = read(str(path))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeDecodeError) as error:
        raise InputError(f"{path} cannot be read: {error}. Save it again, or as CSV.") from None
    for name, labels in about.variable_value_labels.items():
        is_coded = wanted.is_survey and rows[name].dropna().isin(list(labels)).all()
        if is_coded or not wanted.may_be_number(name):
            rows[name] = rows[name].map(labels).fillna(rows[name])
    return rows, {name: label for name, label in about.column_names_to_labels.items() if label}
