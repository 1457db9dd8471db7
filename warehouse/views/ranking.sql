-- Changes are worked out here, not stored, so that they follow a correction to the period before.
SELECT
    run.evaluation, run.period, run.run_id, run.period_start, run.is_latest, run.published_at,
    stored.*,
    earlier.rank - stored.rank AS rank_change,
    CASE WHEN earlier.rank + stored.rank IS NOT NULL THEN
        rank() OVER (both_periods ORDER BY earlier.rank) - rank() OVER (both_periods ORDER BY stored.rank)
    END AS like_for_like_change,
    CASE WHEN earlier.baseline_id = stored.baseline_id THEN stored.score - earlier.score END AS score_change,
    coalesce(stored.grade_chance < $firm_grade, false) AS is_borderline,
    earlier.grade AS grade_before,
    round(stored.points - earlier.points, 10) AS points_change
FROM run_history.run_states AS run
JOIN run_history.ranking AS stored ON stored.run_number = run.run_number
LEFT JOIN (
    SELECT later.evaluation, later.period, later.is_latest, before.* REPLACE (coalesce(renamed.entity, before.entity) AS entity)
    FROM run_history.run_states AS later
    JOIN run_history.ranking AS before ON before.run_number = later.earlier_number
    LEFT JOIN (
        -- The period before may have been published under an old name. Two that have merged since have no one rank.
        SELECT own.run_number, past.group_name, names.entity, min(past.entity) AS alias
        FROM run_history.aliases AS names
        JOIN run_history.run_states AS own ON own.run_number = names.run_number
        JOIN run_history.ranking AS past ON past.run_number = own.earlier_number AND past.entity = names.alias
        GROUP BY own.run_number, past.group_name, names.entity
        HAVING count(*) = 1
    ) AS renamed
        ON renamed.run_number = later.run_number AND renamed.group_name = before.group_name AND renamed.alias = before.entity
) AS earlier
    -- Joining on the columns that dashboards filter by lets their filters reach this side too.
    ON earlier.evaluation = run.evaluation AND earlier.period = run.period AND earlier.is_latest = run.is_latest
    AND earlier.group_name = stored.group_name AND earlier.entity = stored.entity
WHERE run.is_current
WINDOW both_periods AS (
    PARTITION BY run.evaluation, run.period, run.is_latest, stored.group_name, earlier.rank + stored.rank IS NULL
)
