SELECT
    run.evaluation, run.period, run.run_id, stored.group_name, stored.entity, unnest(axis.labels) AS indicator,
    unnest(stored.value) AS value, unnest(stored.contribution) AS contribution
FROM run_history.contributions AS stored
JOIN run_history.run_states AS run USING (run_number)
JOIN run_history.labels AS axis USING (run_number)
WHERE run.is_current AND axis.table_name = 'contributions'
UNION ALL
-- With these, an entity's contributions still add up to its score.
SELECT
    run.evaluation, run.period, run.run_id, stored.group_name, stored.entity, $adjustments,
    sum(stored.points), sum(stored.contribution)
FROM run_history.adjusted AS stored
JOIN run_history.run_states AS run USING (run_number)
WHERE run.is_current AND stored.kind = 'points'
GROUP BY run.evaluation, run.period, run.run_id, stored.group_name, stored.entity
