"""Read who has moved in a ranking, for its notification."""

from pathlib import Path

import pandas as pd

from eigenrank.sources.connections import rows
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.reading import reading
from eigenrank.warehouse.transfer import fetch_frame

_RUN_BEFORE = f"""
SELECT max(run_number) FROM {HISTORY}.run_states
WHERE evaluation = ? AND period = ? AND state = 'superseded'
"""
_SINCE_PERIOD = """
SELECT group_name, entity_label, rank, rank + rank_change AS rank_before, grade, grade_before
FROM ranking WHERE evaluation = ? AND period = ? AND rank_change IS NOT NULL
"""
_SINCE_RUN = f"""
SELECT
    group_name, coalesce(new.entity_label, old.entity_label, entity) AS entity_label,
    new.rank, old.rank AS rank_before, new.grade, old.grade AS grade_before
FROM (FROM ranking WHERE evaluation = ? AND period = ?) AS new
FULL JOIN (FROM {HISTORY}.ranking WHERE run_number = ?) AS old USING (group_name, entity)
"""


def ranks_before(path: Path, evaluation: str, period: str) -> tuple[pd.DataFrame, bool]:
    """Each entity's `rank` and `grade` beside its earlier ones, and whether this is a correction.

    `rank_before` and `grade_before` are from the period's last publication, if it had one, which makes this a
    correction. Otherwise they are from the preceding period.
    """
    with reading(path) as connection:
        ((earlier,),) = rows(connection, _RUN_BEFORE, evaluation, period)
        sql, more = (_SINCE_RUN, [earlier]) if earlier else (_SINCE_PERIOD, [])
        return fetch_frame(connection, f"{sql} ORDER BY ALL", evaluation, period, *more), bool(earlier)
