SELECT run.evaluation, run.period, run.run_id, stored.* EXCLUDE (run_number)
FROM run_history.findings AS stored
JOIN run_history.run_states AS run USING (run_number)
WHERE run.is_current
UNION ALL BY NAME
-- This one depends on which run of the period before is shown, so it cannot be stored.
SELECT
    evaluation, period, run_id, '' AS group_name, $code AS code, $severity AS severity, '' AS entity, '' AS indicator,
    CASE language WHEN 'zh' THEN $zh ELSE $en END AS message,
    CASE language WHEN 'zh' THEN $en ELSE $zh END AS translation
FROM run_history.run_states
WHERE method_changed
