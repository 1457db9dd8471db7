SELECT run.evaluation AS monitor, run.period AS unit, stored.*
FROM run_history.monitor_signals AS stored
JOIN run_history.run_states AS run USING (run_number)
WHERE stored.time <= run.valid_until
