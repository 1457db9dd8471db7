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
