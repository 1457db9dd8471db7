SELECT
    run.evaluation AS monitor, run.period AS unit, stored.*,
    verdict <> 'undone' AND lead(verdict) OVER (
        PARTITION BY run.evaluation, run.period, start_time ORDER BY acknowledged_at
    ) IS NULL AS holds
FROM run_history.acknowledgements AS stored
JOIN run_history.run_states AS run USING (run_number)
