-- The warehouse says which views are eigenrank's.
ALTER TABLE run_history.format ADD COLUMN layout VARCHAR;
ALTER TABLE run_history.format ADD COLUMN views VARCHAR[];
UPDATE run_history.format SET views = [
    'ranking', 'weights', 'components', 'loadings', 'contributions', 'comparison', 'agreement', 'verdicts',
    'findings', 'tree', 'dimensions', 'component_scores', 'sensitivity', 'influence', 'checks', 'inputs',
    'revisions', 'runs', 'freshness', 'monitor_models', 'monitoring', 'monitor_causes', 'alarms', 'lag_choice',
    'autocorrelations', 'factors', 'factor_shares', 'factor_loadings', 'factor_series'
];

-- A run says which computation made it, and a stored model which form it has.
ALTER TABLE run_history.provenance ADD COLUMN algorithm BIGINT;
UPDATE run_history.provenance SET algorithm = 1;
UPDATE run_history.monitor_models SET details = json_merge_patch(details, '{"form": 1}');

-- A stored spec says what format 1 took for granted.
UPDATE run_history.provenance
SET spec = json_merge_patch(spec, '{"robustness": {"methods": ["pca", "distinct", "entropy", "critic", "equal"]}}')
WHERE spec ->> 'kind' = 'evaluation';
UPDATE run_history.provenance
SET spec = json_merge_patch(spec, '{"pca": {"formula": "textbook"}, "robustness": {"vary": ["entities"]}}')
WHERE spec ->> 'kind' = 'evaluation';
UPDATE run_history.provenance SET spec = json_merge_patch(spec, '{"skew": "treat_distinct"}')
WHERE spec ->> 'skew' = 'treat';

-- What stands behind a value, and behind a verdict.
ALTER TABLE run_history.ranking ADD COLUMN source_rows BIGINT;
ALTER TABLE run_history.verdicts ADD COLUMN firm_leaders BIGINT;
ALTER TABLE run_history.carried ADD COLUMN to_period VARCHAR;
ALTER TABLE run_history.carried ADD COLUMN error DOUBLE;
CREATE TABLE run_history.standard_errors (
    run_number BIGINT NOT NULL, group_name VARCHAR NOT NULL, entity VARCHAR NOT NULL, standard_error DOUBLE[] NOT NULL
);
CREATE TABLE run_history.gate_values (
    run_number BIGINT NOT NULL, group_name VARCHAR NOT NULL, entity VARCHAR NOT NULL, value DOUBLE[] NOT NULL
);

-- A monitor's rows say what kind of alarm they have, and whether they were trained on.
ALTER TABLE run_history.monitor_rows ADD COLUMN carried DOUBLE;
ALTER TABLE run_history.monitor_rows ADD COLUMN alarm_kind VARCHAR;
ALTER TABLE run_history.monitor_rows ADD COLUMN is_running BOOLEAN;
ALTER TABLE run_history.monitor_rows ADD COLUMN in_training BOOLEAN;
ALTER TABLE run_history.monitor_rows ADD COLUMN pc1 DOUBLE;
ALTER TABLE run_history.monitor_rows ADD COLUMN pc2 DOUBLE;
ALTER TABLE run_history.monitor_rows ADD COLUMN pc3 DOUBLE;
UPDATE run_history.monitor_rows AS stored
SET carried = statistic, is_running = true, in_training = time BETWEEN trained_from AND trained_to,
    alarm_kind = CASE WHEN episode_start IS NOT NULL THEN 'pattern' END
FROM (
    SELECT own.run_number, model_version, trained_from, trained_to
    FROM run_history.monitor_models
    JOIN run_history.runs AS fitting USING (run_number)
    JOIN run_history.runs AS own USING (evaluation)
) AS model
WHERE model.run_number = stored.run_number AND model.model_version = stored.model_version;
ALTER TABLE run_history.monitor_rows ALTER is_running SET NOT NULL;
ALTER TABLE run_history.monitor_rows ALTER in_training SET NOT NULL;

-- Format 1 explained an episode by its peak, the last of its rows here. The others now weigh next to nothing.
ALTER TABLE run_history.monitor_causes ADD COLUMN rank BIGINT;
ALTER TABLE run_history.monitor_causes ADD COLUMN weight DOUBLE;
ALTER TABLE run_history.monitor_causes ADD COLUMN episode_start TIMESTAMP;
UPDATE run_history.monitor_causes AS stored
SET rank = found.rank, weight = found.weight, episode_start = found.episode_start
FROM (
    SELECT
        run_number, time, variable, scored.episode_start,
        row_number() OVER (PARTITION BY run_number, time ORDER BY share DESC, variable) AS rank,
        CASE WHEN time = max(time) OVER (PARTITION BY evaluation, scored.episode_start) THEN 1 ELSE 1e-30 END AS weight
    FROM run_history.monitor_causes
    JOIN run_history.monitor_rows AS scored USING (run_number, time)
    JOIN run_history.runs USING (run_number)
) AS found
WHERE found.run_number = stored.run_number AND found.time = stored.time AND found.variable = stored.variable;
ALTER TABLE run_history.monitor_causes ALTER rank SET NOT NULL;
ALTER TABLE run_history.monitor_causes ALTER weight SET NOT NULL;
ALTER TABLE run_history.monitor_causes ALTER episode_start SET NOT NULL;

-- What a monitor's training showed.
ALTER TABLE run_history.monitor_models ADD COLUMN min_duration DOUBLE;
ALTER TABLE run_history.monitor_models ADD COLUMN checked_rows BIGINT;
ALTER TABLE run_history.monitor_models ADD COLUMN checked_false_alarms DOUBLE;
ALTER TABLE run_history.monitor_models ADD COLUMN checked_episodes BIGINT;
ALTER TABLE run_history.monitor_models ADD COLUMN checked_episodes_per_week DOUBLE;
CREATE TABLE run_history.monitor_tags (
    run_number BIGINT NOT NULL, model_version BIGINT NOT NULL, variable VARCHAR NOT NULL, role VARCHAR NOT NULL,
    mean DOUBLE, deviation DOUBLE, detectable_step DOUBLE, drift_limit DOUBLE
);
CREATE TABLE run_history.monitor_components (
    run_number BIGINT NOT NULL, model_version BIGINT NOT NULL, component BIGINT NOT NULL,
    eigenvalue DOUBLE NOT NULL, share DOUBLE NOT NULL, retained BOOLEAN NOT NULL
);
CREATE TABLE run_history.monitor_loadings (
    run_number BIGINT NOT NULL, model_version BIGINT NOT NULL, component BIGINT NOT NULL,
    variable VARCHAR NOT NULL, lag BIGINT NOT NULL, loading DOUBLE NOT NULL
);
ALTER TABLE run_history.factor_series ALTER lead DROP NOT NULL;

-- Which of two runs read the source later, and which spec each came from.
ALTER TABLE run_history.runs ADD COLUMN read_at TIMESTAMP;
UPDATE run_history.runs SET read_at = finished_at;
ALTER TABLE run_history.provenance ADD COLUMN identity VARCHAR;

-- Grades and categories, and the targets that scorecards measure against.
ALTER TABLE run_history.ranking ADD COLUMN category VARCHAR;
ALTER TABLE run_history.ranking ADD COLUMN grade VARCHAR;
ALTER TABLE run_history.ranking ADD COLUMN grade_chance DOUBLE;
ALTER TABLE run_history.weights ADD COLUMN ideal_low DOUBLE;
ALTER TABLE run_history.weights ADD COLUMN ideal_high DOUBLE;
UPDATE run_history.weights AS stored
SET ideal_low = coalesce(own ->> 'target', own ->> '/interval/0')::DOUBLE,
    ideal_high = coalesce(own ->> 'target', own ->> '/interval/1')::DOUBLE
FROM (
    SELECT run_number, listed.key AS indicator, listed.value AS own
    FROM run_history.provenance, json_each(spec, '$.indicators') AS listed
) AS stated
WHERE stated.run_number = stored.run_number AND stated.indicator = stored.indicator;
