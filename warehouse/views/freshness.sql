-- No WITH here: DuckDB 1.4 loses one that DuckDB 2 has stored inside a subquery.
-- No max() OVER either: DuckDB 1.5 makes it a self-join, which fails on the BI copy.
SELECT
    attempt.evaluation, attempt.period, attempt.finished_at AS last_attempt_at,
    attempt.status AS last_status, attempt.state AS last_state, attempt.error AS last_error,
    shown.run_id, shown.published_at
FROM (
    SELECT *, lead(run_number) OVER (PARTITION BY evaluation ORDER BY run_number) IS NULL AS is_last_of_all
    FROM run_history.run_states
    WHERE is_last_attempt
) AS attempt
LEFT JOIN run_history.run_states AS shown
    ON shown.is_current AND shown.evaluation = attempt.evaluation AND shown.period = attempt.period
-- A source that could not be read is filed under no period, and is old news after the next attempt.
WHERE attempt.period <> '' OR shown.run_id IS NOT NULL OR attempt.is_last_of_all
