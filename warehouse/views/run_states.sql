-- Every run, and whether the views show it: a period's locked run, or else its newest successful one.
WITH decided AS (
    SELECT evaluation, period, action, run_number AS decided_number
    FROM run_history.decisions
    QUALIFY decision_number = max(decision_number) OVER (PARTITION BY evaluation, period)
),
judged AS (
    SELECT
        run.*,
        decided.action,
        CASE decided.action
            WHEN 'withdraw' THEN NULL
            WHEN 'lock' THEN decided.decided_number
            -- A retired period comes back with its next successful run.
            WHEN 'retire' THEN nullif(max(CASE WHEN run.status = 'succeeded' THEN run.run_number END) OVER same_period, decided.decided_number)
            ELSE max(CASE WHEN run.status = 'succeeded' THEN run.run_number END) OVER same_period
        END AS shown_number,
        run.run_number = max(run.run_number) OVER same_period AS is_last_attempt,
        coalesce(
            min(CASE WHEN run.status = 'succeeded' THEN coalesce(run.replaces_after, '-infinity') END) OVER (
                same_period ORDER BY run.run_number DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
            ),
            'infinity'
        ) AS valid_until
    FROM run_history.runs AS run
    LEFT JOIN decided ON decided.evaluation = run.evaluation AND decided.period = run.period
    WINDOW same_period AS (PARTITION BY run.evaluation, run.period)
),
shown AS (
    SELECT
        run_number, method_key,
        lag(period) OVER in_time = previous_period AS follows,
        lag(run_number) OVER in_time AS earlier_number,
        lag(method_key) OVER in_time = method_key AS comparable,
        lead(run_number) OVER in_time IS NULL AS is_latest
    FROM judged
    WHERE run_number = shown_number
    WINDOW in_time AS (PARTITION BY evaluation ORDER BY period_start NULLS FIRST, run_number)
)
SELECT
    judged.* EXCLUDE (action, shown_number),
    CASE
        WHEN status = 'failed' THEN 'failed'
        WHEN action = 'withdraw' THEN 'withdrawn'
        WHEN shown_number IS NULL THEN 'retired'
        WHEN judged.run_number > shown_number THEN 'draft'
        WHEN judged.run_number < shown_number AND kind = 'monitor' THEN 'continued'
        WHEN judged.run_number < shown_number THEN 'superseded'
        WHEN action = 'lock' THEN 'locked'
        ELSE 'current'
    END AS state,
    shown.run_number IS NOT NULL AS is_current,
    shown.is_latest,
    CASE WHEN follows AND comparable THEN earlier_number END AS earlier_number,
    coalesce(follows AND NOT comparable, false) AS method_changed
FROM judged
LEFT JOIN shown ON shown.run_number = judged.run_number
