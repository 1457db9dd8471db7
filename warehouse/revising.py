"""Record how a new run differs from the one that is shown: which inputs changed, and whose rank moved."""

from eigenrank.schemas.runs import Run
from eigenrank.schemas.views import MOST_REVISED
from eigenrank.sources.connections import Connection, rows
from eigenrank.warehouse.layout import HISTORY


def old_rows(table: str) -> str:
    """SQL for a table's rows of the run `$old`, with entities renamed by the aliases of the run `$new`.

    Two entities that the aliases merge keep their old ids.
    """
    return f"""(
        SELECT own.* REPLACE (coalesce(renamed.entity, own.entity) AS entity)
        FROM {table} AS own LEFT JOIN (
            SELECT past.group_name, names.entity, min(past.entity) AS alias
            FROM (FROM {HISTORY}.aliases WHERE run_number = $new) AS names
            JOIN {HISTORY}.ranking AS past ON past.run_number = $old AND past.entity = names.alias
            GROUP BY past.group_name, names.entity HAVING count(*) = 1
        ) AS renamed ON renamed.group_name = own.group_name AND renamed.alias = own.entity
        WHERE own.run_number = $old
    )"""


_CHANGED_VALUES = f"""
INSERT INTO {HISTORY}.revised_inputs BY NAME
WITH inputs AS NOT MATERIALIZED (
    SELECT run_number, group_name, entity, value FROM {HISTORY}.originals
    UNION ALL
    SELECT run_number, group_name, entity, value
    FROM {HISTORY}.contributions ANTI JOIN {HISTORY}.originals USING (run_number, group_name, entity)
),
changed AS (
    FROM (
        SELECT group_name, entity, list_select(value, $old_places) AS olds FROM {old_rows("inputs")}
    ) JOIN (
        SELECT group_name, entity, list_select(value, $places) AS news FROM inputs WHERE run_number = $new
    ) USING (group_name, entity)
    WHERE olds IS DISTINCT FROM news
    ORDER BY
        entity IN (SELECT entity FROM {HISTORY}.corrected WHERE run_number IN ($old, $new)) DESC,
        group_name, entity
    LIMIT {MOST_REVISED}
)
SELECT
    $new AS run_number, group_name, entity, indicator,
    CASE
        WHEN now.reason IS NOT NULL THEN 'correction'
        WHEN was.reason IS NOT NULL THEN 'correction_removed'
        ELSE 'source'
    END AS cause,
    printf('%.10g', earlier) AS before, printf('%.10g', later) AS after,
    coalesce(now.reason, was.reason) AS reason
FROM (
    SELECT group_name, entity, unnest($names) AS indicator, unnest(olds) AS earlier, unnest(news) AS later
    FROM changed
)
LEFT JOIN (FROM {HISTORY}.corrected WHERE run_number = $new) AS now USING (group_name, entity, indicator)
LEFT JOIN {old_rows(f"{HISTORY}.corrected")} AS was USING (group_name, entity, indicator)
WHERE printf('%.10g', earlier) IS DISTINCT FROM printf('%.10g', later)
"""

_CHANGED_ADJUSTMENTS = f"""
INSERT INTO {HISTORY}.revised_inputs BY NAME
WITH decided AS (
    SELECT
        run_number, group_name, entity, kind, string_agg(reason, '; ' ORDER BY reason) AS reason,
        coalesce(printf('%+.10g', sum(points)), min(grade), 'excluded') AS decision
    FROM {HISTORY}.adjusted WHERE run_number IN ($old, $new) GROUP BY ALL
)
SELECT
    $new AS run_number, group_name, entity, '' AS indicator, kind AS cause,
    was.decision AS before, now.decision AS after, coalesce(now.reason, was.reason) AS reason
FROM (FROM decided WHERE run_number = $new) AS now
FULL JOIN {old_rows("decided")} AS was USING (group_name, entity, kind)
WHERE now.decision IS DISTINCT FROM was.decision
"""

_REVISIONS = f"""
INSERT INTO {HISTORY}.revisions BY NAME
SELECT
    $new AS run_number, $old_id AS run_id_before, group_name, entity,
    new.rank, old.rank AS rank_before, new.score, old.score AS score_before, changes
FROM (FROM {HISTORY}.ranking WHERE run_number = $new) AS new
FULL JOIN {old_rows(f"{HISTORY}.ranking")} AS old USING (group_name, entity)
LEFT JOIN (
    SELECT group_name, entity, count(reason) > 0 AS is_decided, string_agg(
        printf(
            '%s: %s → %s (%s)',
            coalesce(nullif(indicator, ''), cause), coalesce(before, 'none'), coalesce(after, 'none'),
            CASE
                WHEN reason IS NULL THEN 'changed in the source'
                WHEN cause = 'correction_removed' OR (indicator = '' AND after IS NULL)
                    THEN 'withdrawn: ' || reason
                ELSE reason
            END
        ),
        '; ' ORDER BY indicator, cause
    ) AS changes
    FROM {HISTORY}.revised_inputs WHERE run_number = $new GROUP BY group_name, entity
) USING (group_name, entity)
WHERE new.rank IS DISTINCT FROM old.rank OR is_decided
"""

_CARRY_ON = f"""
INSERT INTO {HISTORY}.revised_inputs BY NAME
SELECT * REPLACE ($new AS run_number) FROM {HISTORY}.revised_inputs WHERE run_number = $old
"""


def record_revisions(connection: Connection, name: str, runs: dict[int, Run]) -> None:
    """Store how each of these runs differs from the shown run of its period.

    `runs` are by run number, and their own rows must be stored already.
    """
    sql = f"SELECT period, run_number, run_id, fingerprint, state FROM {HISTORY}.run_states"
    shown = {
        period: rest for period, *rest in rows(connection, f"{sql} WHERE evaluation = ? AND is_current", name)
    }
    for number, run in runs.items():
        if "ranking" not in run.tables or run.period not in shown:
            continue
        old, old_id, fingerprint, state = shown[run.period]
        both, is_repeat = {"new": number, "old": old}, bool(fingerprint) and fingerprint == run.fingerprint
        if not is_repeat:
            _record_changes(connection, both, list(run.grids["contributions"].labels))
        connection.execute(_REVISIONS, both | {"old_id": old_id})
        # Running the same again must not take the notice of a correction off its report.
        if is_repeat and state != "locked":
            connection.execute(_CARRY_ON, both)


def _record_changes(connection: Connection, both: dict[str, int], indicators: list[str]) -> None:
    sql = f"SELECT labels FROM {HISTORY}.labels WHERE run_number = ? AND table_name = 'contributions'"
    ((before,),) = rows(connection, sql, both["old"])
    if names := [name for name in indicators if name in before]:
        old_places, places = ([each.index(name) + 1 for name in names] for each in (before, indicators))
        connection.execute(
            _CHANGED_VALUES, {**both, "names": names, "old_places": old_places, "places": places}
        )
    connection.execute(_CHANGED_ADJUSTMENTS, both)
