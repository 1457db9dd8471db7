SELECT *, run_number IN (SELECT run_number FROM run_history.current_runs) AS is_current
FROM run_history.runs
