-- The run that the views show for each period: its newest successful one.
WITH newest AS (
    SELECT max(run_number) AS run_number
    FROM run_history.runs
    WHERE status = 'succeeded'
    GROUP BY evaluation, period
)
SELECT
    run_number, evaluation, period, run_id, period_start, previous_period, method_key, published_at,
    row_number() OVER (PARTITION BY evaluation ORDER BY period_start DESC NULLS LAST, run_number DESC) = 1
        AS is_latest
FROM run_history.runs
JOIN newest USING (run_number)
