SELECT episode.*, causes.variables
FROM (
    SELECT
        monitor, unit, episode_start AS start_time, max(time) AS end_time, count(*) AS alarm_rows,
        max(statistic / monitoring.statistic_limit) AS peak,
        first(time ORDER BY statistic / monitoring.statistic_limit DESC, time) AS peak_time,
        first(model_version ORDER BY statistic / monitoring.statistic_limit DESC, time) AS model_version,
        arg_min(in_training, time) AS in_training,
        CASE
            WHEN 2 * count(*) FILTER (alarm_kind = 'new_state') >= count(*) THEN 'new_state'
            WHEN 2 * count(*) FILTER (alarm_kind = 'drift') >= count(*) THEN 'drift'
            WHEN 2 * count(*) FILTER (alarm_kind = 'swing') >= count(*) THEN 'swing'
            ELSE 'pattern'
        END AS alarm_kind,
        min(time) FILTER (epoch_us(time) - epoch_us(episode_start) >= round(1e6 * coalesce(min_duration, 0))) AS confirmed_time
    FROM monitoring
    JOIN monitor_models USING (monitor, unit, model_version)
    WHERE episode_start IS NOT NULL
    GROUP BY monitor, unit, episode_start
) AS episode
LEFT JOIN (
    SELECT monitor, unit, start_time, string_agg(variable, ', ' ORDER BY rank) AS variables
    FROM (
        -- Those that explain at least half as much as the chief one, and leave at most twice as much.
        SELECT *, max(share) OVER (PARTITION BY monitor, unit, start_time) AS chief
        FROM alarm_causes
        QUALIFY share >= greatest(chief / 2, 2 * chief - 1) AND rank <= 5
    )
    GROUP BY monitor, unit, start_time
) AS causes USING (monitor, unit, start_time)
WHERE confirmed_time IS NOT NULL
