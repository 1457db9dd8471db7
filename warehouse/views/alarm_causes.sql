SELECT *, row_number() OVER (PARTITION BY monitor, unit, start_time ORDER BY share DESC, variable) AS rank
FROM (
    SELECT
        monitor, unit, episode_start AS start_time, variable,
        sum(share * weight) / sum(sum(weight) FILTER (rank = 1)) OVER (PARTITION BY monitor, unit, episode_start) AS share
    FROM monitor_causes
    GROUP BY monitor, unit, episode_start, variable
)
