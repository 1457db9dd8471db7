SELECT run.evaluation, run.period, run.run_id, run.state, stored.*
FROM run_history.revised_inputs AS stored
JOIN run_history.run_states AS run USING (run_number)
WHERE run.is_current OR run.state = 'draft'
