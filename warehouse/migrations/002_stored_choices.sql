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
ALTER TABLE run_history.provenance ALTER algorithm SET NOT NULL;
UPDATE run_history.monitor_models SET details = json_merge_patch(details, '{"form": 1}');

-- A stored spec says what format 1 took for granted.
UPDATE run_history.provenance
SET spec = json_merge_patch(spec, '{"robustness": {"methods": ["pca", "distinct", "entropy", "critic", "equal"]}}')
WHERE spec ->> 'kind' = 'evaluation';
