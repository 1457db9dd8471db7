-- Changes are worked out here, not stored, so that they follow a correction to the period before.
SELECT
    run.evaluation, run.period, run.run_id, run.period_start, run.is_latest, run.published_at,
    stored.*,
    earlier.rank - stored.rank AS rank_change,
    NULL::DOUBLE AS score_change
FROM run_history.current_runs AS run
LEFT JOIN run_history.current_runs AS earlier_run
    ON earlier_run.evaluation = run.evaluation
    AND earlier_run.period = run.previous_period
    AND earlier_run.method_key = run.method_key
JOIN run_history.ranking AS stored ON stored.run_number = run.run_number
LEFT JOIN run_history.ranking AS earlier
    ON earlier.run_number = earlier_run.run_number
    AND earlier.group_name = stored.group_name
    AND earlier.entity = stored.entity
