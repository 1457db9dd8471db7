"""Read who has moved in a ranking, for its notification and for the advice on a draft."""

from pathlib import Path

import pandas as pd

from eigenrank.sources.connections import rows
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.reading import reading
from eigenrank.warehouse.revising import old_rows
from eigenrank.warehouse.transfer import fetch_frame

_LATEST_RUNS = f"""
SELECT max(run_number) FILTER (is_current), max(run_number) FILTER (state = 'superseded')
FROM {HISTORY}.run_states WHERE evaluation = ? AND period = ?
"""
_SINCE_PERIOD = """
SELECT group_name, entity_label, rank, rank + rank_change AS rank_before, grade, grade_before
FROM ranking WHERE evaluation = ? AND period = ? AND rank_change IS NOT NULL
"""
_SINCE_RUN = f"""
SELECT
    group_name, coalesce(new.entity_label, old.entity_label, entity) AS entity_label,
    new.rank, old.rank AS rank_before, new.grade, old.grade AS grade_before
FROM (FROM {HISTORY}.ranking WHERE run_number = $new) AS new
FULL JOIN {old_rows(f"{HISTORY}.ranking")} AS old USING (group_name, entity)
"""
_UNSHARED = f"""
SELECT group_name, entity, ranking.status, rank, grade, round(score, 10)
FROM {HISTORY}.ranking JOIN {HISTORY}.runs USING (run_number) WHERE run_id IN ?
GROUP BY ALL HAVING count(*) = 1 LIMIT 1
"""


def ranks_before(path: Path, evaluation: str, period: str) -> tuple[pd.DataFrame, bool]:
    """Each entity's `rank` and `grade` beside its earlier ones, and whether this is a correction.

    `rank_before` and `grade_before` are from the period's last publication, if it had one, which makes this a
    correction. Otherwise they are from the preceding period.
    """
    with reading(path) as connection:
        ((new, old),) = rows(connection, _LATEST_RUNS, evaluation, period)
        if not old:
            return fetch_frame(connection, f"{_SINCE_PERIOD} ORDER BY ALL", evaluation, period), False
        found = connection.sql(f"{_SINCE_RUN} ORDER BY ALL", params={"new": new, "old": old})
        return found.to_arrow_table().to_pandas(), True


def rankings_differ(path: Path, run_id: str, other_id: str) -> bool:
    """Whether any entity has another status, rank, grade or score in one run than in the other."""
    with reading(path) as connection:
        return bool(rows(connection, _UNSHARED, [run_id, other_id]))
