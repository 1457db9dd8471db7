WITH attempts AS (
    SELECT *, run_number = max(run_number) OVER (PARTITION BY evaluation) AS is_last_of_all
    FROM run_history.runs
    QUALIFY run_number = max(run_number) OVER (PARTITION BY evaluation, period)
)
SELECT
    attempt.evaluation, attempt.period,
    attempt.finished_at AS last_attempt_at, attempt.status AS last_status, attempt.error AS last_error,
    shown.run_id, shown.published_at
FROM attempts AS attempt
LEFT JOIN run_history.current_runs AS shown USING (evaluation, period)
-- A source that could not be read is filed under no period, and is old news after the next attempt.
WHERE attempt.period <> '' OR shown.run_id IS NOT NULL OR attempt.is_last_of_all
