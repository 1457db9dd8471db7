SELECT episode.*, causes.variables
FROM (
    SELECT
        monitor, unit, episode_start AS start_time, max(time) AS end_time, count(*) AS alarm_rows,
        max(ratio) AS peak,
        first(time ORDER BY ratio DESC, time) AS peak_time,
        first(model_version ORDER BY ratio DESC, time) AS model_version,
        arg_min(in_training, time) AS in_training,
        CASE
            WHEN bool_or(list_contains(kinds, 'bound')) THEN 'bound'
            WHEN 2 * count(*) FILTER (list_contains(kinds, 'new_state')) >= count(*) THEN 'new_state'
            WHEN 2 * count(*) FILTER (list_contains(kinds, 'drift')) >= count(*) THEN 'drift'
            WHEN list_contains(arg_min(kinds, time), 'spike') THEN 'spike'
            WHEN 2 * count(*) FILTER (list_contains(kinds, 'swing')) >= count(*) THEN 'swing'
            ELSE 'pattern'
        END AS alarm_kind,
        min(time) FILTER (epoch_us(time) - epoch_us(episode_start) >= round(1e6 * coalesce(min_duration, 0))) AS confirmed_time
    FROM (
        SELECT monitor, unit, episode_start, time, max(ratio) AS ratio, list(alarm_kind) AS kinds
        FROM monitor_signals
        GROUP BY monitor, unit, episode_start, time
    )
    JOIN (SELECT monitor, unit, time, model_version, in_training FROM monitoring WHERE alarm) USING (monitor, unit, time)
    JOIN monitor_models USING (monitor, unit, model_version)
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
