"""Add runs to the history tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenrank.schemas.results import RESULT_TABLES
from eigenrank.schemas.runs import Run, utc_now
from eigenrank.warehouse.connections import Connection, insert, rows
from eigenrank.warehouse.layout import HISTORY, RUN_NUMBER


def insert_runs(connection: Connection, records: pd.DataFrame, runs: Sequence[Run]) -> None:
    """`records` has the runs' rows in `runs`. A run that is there already is left as it is."""
    known = {run_id for (run_id,) in rows(connection, f"SELECT run_id FROM {HISTORY}.runs")}
    records, runs = records[~records["run_id"].isin(known)], [run for run in runs if run.run_id not in known]
    first = rows(connection, f"SELECT coalesce(max(run_number), 0) + 1 FROM {HISTORY}.runs")[0][0]
    numbers = range(first, first + len(runs))
    for table in RESULT_TABLES:
        parts = [
            _numbered(run.tables[table.name], number)
            for number, run in zip(numbers, runs, strict=True)
            if table.name in run.tables
        ]
        if parts:
            insert(connection, f"{HISTORY}.{table.name}", pa.concat_tables(parts))
    insert(connection, f"{HISTORY}.runs", records.assign(run_number=numbers, published_at=utc_now()))


def _numbered(frame: pd.DataFrame, number: int) -> pa.Table:
    table = pa.Table.from_pandas(frame, preserve_index=False)
    return table.append_column(RUN_NUMBER.name, pa.array(np.full(len(frame), number, dtype=np.int32)))
