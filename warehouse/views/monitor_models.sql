SELECT run.evaluation AS monitor, run.period AS unit, stored.*
FROM run_history.monitor_models AS stored
JOIN run_history.run_states AS run USING (run_number)
