-- Each period's last attempt, not its last success: a blocking rule shows only in a run that failed.
SELECT run.evaluation, run.period, run.run_id, stored.*
FROM run_history.checks AS stored
JOIN run_history.run_states AS run USING (run_number)
WHERE run.is_last_attempt
