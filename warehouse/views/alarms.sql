SELECT
    episode.*, coalesce(said.verdict, silence.verdict) AS acknowledged, coalesce(said.reason, silence.reason) AS reason,
    CASE WHEN silence.silenced_until IS NULL THEN confirmed_time ELSE (
        SELECT min(time) FROM monitor_signals AS signal
        WHERE signal.monitor = episode.monitor AND signal.unit = episode.unit AND signal.episode_start = episode.start_time
            AND time > silence.silenced_until AND time >= episode.confirmed_time
    ) END AS due_time
FROM (
    SELECT episode.*, causes.variables
    FROM (
        SELECT
            monitor, unit, episode_start AS start_time, max(time) AS end_time, count(*) AS alarm_rows,
            max(ratio) AS peak, max(size) AS size,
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
            min(time) FILTER (
                (stands_out OR size >= 30) AND epoch_us(time) - epoch_us(episode_start) >= round(1e6 * coalesce(min_duration, 0))
            ) AS confirmed_time
        FROM (
            -- While an older episode is in alarm, a new one is confirmed once its size is 30: the graver, the sooner.
            -- A spike, a bound or a new state never waits.
            SELECT
                *, sum(ratio) OVER so_far AS size,
                bool_or(is_oldest OR list_has_any(kinds, ['spike', 'bound', 'new_state'])) OVER so_far AS stands_out
            FROM (
                SELECT
                    monitor, unit, episode_start, time, max(ratio) AS ratio, list(alarm_kind) AS kinds,
                    episode_start = min(episode_start) OVER (PARTITION BY monitor, unit, time) AS is_oldest
                FROM monitor_signals
                GROUP BY monitor, unit, episode_start, time
            )
            WINDOW so_far AS (PARTITION BY monitor, unit, episode_start ORDER BY time)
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
) AS episode
LEFT JOIN (FROM acknowledgements WHERE holds) AS said
    ON said.monitor = episode.monitor AND said.unit = episode.unit AND said.start_time = episode.start_time
-- An episode that is known silences itself, and later ones that blame no other variable.
LEFT JOIN (FROM acknowledgements WHERE holds AND verdict = 'known') AS silence
    ON silence.monitor = episode.monitor AND silence.unit = episode.unit
    AND episode.start_time BETWEEN silence.start_time AND silence.silenced_until
    AND (
        silence.start_time = episode.start_time
        OR list_has_all(string_split(silence.variables, ', '), string_split(episode.variables, ', '))
    )
QUALIFY row_number() OVER (
    PARTITION BY episode.monitor, episode.unit, episode.start_time ORDER BY silence.silenced_until DESC
) = 1
