FROM (
    SELECT
        monitor, unit,
        count(alarm) FILTER (NOT is_fault AND NOT is_explained) AS normal_rows,
        count(*) FILTER (alarm AND NOT is_fault AND NOT is_explained) AS normal_alarms,
        count(DISTINCT event) FILTER (is_fault) AS events,
        count(DISTINCT event) FILTER (is_fault AND alarm) AS events_found
    FROM (
        SELECT
            monitor, unit, alarm, is_fault, explained.start_time IS NOT NULL AS is_explained,
            -- The rows of one event have as many normal rows before them.
            -- They are summed, since DuckDB takes quadratic time over a running count with a FILTER.
            sum((NOT is_fault)::INTEGER) OVER (PARTITION BY monitor, unit ORDER BY time) AS event
        FROM (SELECT *, episode_start AS start_time FROM monitoring WHERE NOT in_training)
        LEFT JOIN (
            SELECT monitor, unit, start_time FROM acknowledgements WHERE holds AND verdict <> 'known'
            UNION
            -- The alarms of a labelled fault take some rows to die away.
            SELECT monitor, unit, episode_start FROM monitoring WHERE alarm
            GROUP BY monitor, unit, episode_start HAVING avg(is_fault::INTEGER) >= 0.5
        ) AS explained USING (monitor, unit, start_time)
    )
    GROUP BY monitor, unit
)
JOIN (
    SELECT monitor, unit, count(start_time) AS unexplained_episodes
    FROM (SELECT DISTINCT monitor, unit FROM monitor_models)
    LEFT JOIN (
        FROM (FROM alarms WHERE NOT in_training AND acknowledged IS NULL)
        ANTI JOIN (SELECT monitor, unit, episode_start AS start_time FROM monitoring WHERE is_fault)
            USING (monitor, unit, start_time)
    ) USING (monitor, unit)
    GROUP BY monitor, unit
) USING (monitor, unit)
