SELECT episode.*, causes.variables
FROM (
    SELECT
        monitor, episode_start AS start_time, max(time) AS end_time, count(*) AS alarm_rows,
        max(statistic / statistic_limit) AS peak,
        first(time ORDER BY statistic / statistic_limit DESC, time) AS peak_time,
        first(model_version ORDER BY statistic / statistic_limit DESC, time) AS model_version,
        arg_min(in_training, time) AS in_training
    FROM monitoring
    WHERE episode_start IS NOT NULL
    GROUP BY monitor, episode_start
) AS episode
LEFT JOIN (
    SELECT monitor, time, string_agg(variable, ', ' ORDER BY share DESC, variable) AS variables
    FROM (
        -- Those that explain at least half as much as the chief one, and leave at most twice as much.
        SELECT *, max(share) OVER (PARTITION BY monitor, time) AS chief
        FROM monitor_causes
        QUALIFY share >= greatest(chief / 2, 2 * chief - 1)
    )
    GROUP BY monitor, time
) AS causes ON causes.monitor = episode.monitor AND causes.time = episode.peak_time
