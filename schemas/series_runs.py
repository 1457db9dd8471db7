"""One run of a monitor or a factor analysis, and what a monitor's run must know of those before it."""

from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import pandas as pd

from eigenrank.schemas.results import FINDINGS
from eigenrank.schemas.series import SERIES_TABLES

_TABLES = {table.name: table for table in (*SERIES_TABLES, FINDINGS)}


@dataclass(frozen=True)
class SeriesRun:
    """Each table's rows in parts, which are never joined in memory; or the error that stopped the run.

    A monitor's rows replace those stored for times after `replaces_after`. `follows` is the run it built on.
    """

    tables: dict[str, list[pd.DataFrame]] = field(default_factory=dict)
    error: str | None = None
    replaces_after: int | None = None
    follows: str | None = None
    run_id: str = field(default_factory=lambda: str(uuid4()))

    def check(self) -> None:
        for name, parts in self.tables.items():
            for part in parts:
                _TABLES[name].validate(part)


@dataclass(frozen=True)
class Progress:
    """How far a monitor has come: its rows of `monitor_models`, last run and time, and count of rows."""

    models: list[dict[Any, Any]] = field(default_factory=list)
    last_run: str | None = None
    last_time: int | None = None
    scored: int = 0
    failed_last: bool = False
