SELECT
    cell.*, CASE WHEN fixed.reason IS NULL THEN cell.value ELSE fixed.source_value END AS source_value,
    fixed.reason AS correction
FROM (
    -- A value that was scored as it stood is stored once, with its contribution.
    SELECT
        run.evaluation, run.period, run.run_id, run_number, stored.group_name, stored.entity,
        unnest(axis.labels) AS indicator, unnest(stored.value) AS value
    FROM (
        SELECT run_number, group_name, entity, value FROM run_history.originals
        UNION ALL
        SELECT run_number, group_name, entity, value
        FROM run_history.contributions ANTI JOIN run_history.originals USING (run_number, group_name, entity)
    ) AS stored
    JOIN run_history.run_states AS run USING (run_number)
    JOIN run_history.labels AS axis USING (run_number)
    WHERE run.is_current AND axis.table_name = 'contributions'
) AS cell
LEFT JOIN run_history.corrected AS fixed USING (run_number, group_name, entity, indicator)
