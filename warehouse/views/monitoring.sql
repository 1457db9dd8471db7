-- A run's rows hold until a later run scores their times again.
SELECT
    run.evaluation AS monitor, run.period AS unit, stored.*,
    model.t2_limit, model.spe_limit, model.statistic_limit,
    stored.statistic > model.statistic_limit AS alarm,
    CASE WHEN model.time_is_number THEN epoch_us(stored.time) / 1e6 END AS sample
FROM run_history.monitor_rows AS stored
JOIN run_history.run_states AS run USING (run_number)
JOIN monitor_models AS model
    ON model.monitor = run.evaluation AND model.unit = run.period AND model.model_version = stored.model_version
WHERE stored.time <= run.valid_until
