-- Earlier runs drew entities in the order of their ids.
UPDATE run_history.provenance SET spec = json_merge_patch(spec, '{"robustness": {"draw_by": "ids"}}')
WHERE spec ->> 'kind' = 'evaluation';

-- They excluded no entity for a far value alone.
UPDATE run_history.provenance SET spec = json_merge_patch(spec, '{"outliers": "exclude_combinations"}')
WHERE (spec ->> 'outliers') = 'exclude';

-- What the spec has said of a run's values, and of its baseline.
CREATE TABLE run_history.corrected (
    run_number BIGINT NOT NULL, group_name VARCHAR NOT NULL, entity VARCHAR NOT NULL, indicator VARCHAR NOT NULL,
    source_value DOUBLE, value DOUBLE, reason VARCHAR NOT NULL
);
ALTER TABLE run_history.provenance ADD COLUMN kept_baseline VARCHAR;
ALTER TABLE run_history.baselines ADD COLUMN left_out VARCHAR[];

-- Which warehouse this is. The first change to it fills this in.
CREATE TABLE run_history.identity (warehouse_id VARCHAR NOT NULL);

-- The bounds of a cap.
ALTER TABLE run_history.weights ADD COLUMN scaled_floor DOUBLE;
ALTER TABLE run_history.weights ADD COLUMN scaled_cap DOUBLE;

-- Absolute points, decisions on single entities, and renamed entities.
ALTER TABLE run_history.ranking ADD COLUMN points DOUBLE;
CREATE TABLE run_history.adjusted (
    run_number BIGINT NOT NULL, group_name VARCHAR NOT NULL, entity VARCHAR NOT NULL, kind VARCHAR NOT NULL,
    points DOUBLE, contribution DOUBLE, grade VARCHAR, computed_grade VARCHAR, reason VARCHAR NOT NULL
);
CREATE TABLE run_history.aliases (run_number BIGINT NOT NULL, alias VARCHAR NOT NULL, entity VARCHAR NOT NULL);

-- What changed between a run and the one before it.
ALTER TABLE run_history.revisions ADD COLUMN changes VARCHAR;
CREATE TABLE run_history.revised_inputs (
    run_number BIGINT NOT NULL, group_name VARCHAR NOT NULL, entity VARCHAR NOT NULL, indicator VARCHAR NOT NULL,
    cause VARCHAR NOT NULL, before VARCHAR, after VARCHAR, reason VARCHAR
);

-- The working of the entropy method, factor analysis and TOPSIS, and coupling coordination.
ALTER TABLE run_history.weights ADD COLUMN entropy DOUBLE;
ALTER TABLE run_history.weights ADD COLUMN divergence DOUBLE;
ALTER TABLE run_history.components ADD COLUMN rotated_variance DOUBLE;
ALTER TABLE run_history.components ADD COLUMN rotated_share DOUBLE;
ALTER TABLE run_history.components ADD COLUMN rotated_cumulative DOUBLE;
CREATE TABLE run_history.topsis (
    run_number BIGINT NOT NULL, group_name VARCHAR NOT NULL, entity VARCHAR NOT NULL,
    to_best DOUBLE[] NOT NULL, to_worst DOUBLE[] NOT NULL
);
CREATE TABLE run_history.coupling (
    run_number BIGINT NOT NULL, group_name VARCHAR NOT NULL, entity VARCHAR NOT NULL,
    coupling DOUBLE NOT NULL, development DOUBLE NOT NULL, coordination DOUBLE NOT NULL,
    coordination_low DOUBLE, coordination_high DOUBLE, level BIGINT NOT NULL, lagging VARCHAR
);

-- Obstacle degrees are stored. Earlier runs keep those that their view showed: from the period's best raw values.
CREATE TABLE run_history.obstacles (
    run_number BIGINT NOT NULL, group_name VARCHAR NOT NULL, entity VARCHAR NOT NULL, obstacle_degree DOUBLE[] NOT NULL
);
INSERT INTO run_history.obstacles
WITH cells AS (
    SELECT
        stored.rowid AS position, run_number, group_name, entity,
        unnest(labels) AS indicator, unnest(value) AS value, generate_subscripts(labels, 1) AS place
    FROM run_history.contributions AS stored JOIN run_history.labels USING (run_number)
    WHERE table_name = 'contributions'
), merits AS (
    SELECT
        cells.*, weight,
        CASE
            WHEN direction = 'positive' THEN value
            WHEN ideal_low IS NULL THEN -value
            ELSE -greatest(ideal_low - value, 0, value - ideal_high)
        END AS merit
    FROM cells JOIN run_history.weights USING (run_number, group_name, indicator)
), ends AS (
    SELECT run_number, group_name, place, min(merit) AS worst, max(merit) AS best FROM merits GROUP BY ALL
), shortfalls AS (
    SELECT
        position, run_number, group_name, entity,
        list(weight * coalesce((best - merit) / nullif(best - worst, 0), 0) ORDER BY place) AS shortfall
    FROM merits JOIN ends USING (run_number, group_name, place) GROUP BY ALL
)
SELECT run_number, group_name, entity, list_transform(shortfall, lambda own: round(own / nullif(total, 0), 10))
FROM (SELECT *, list_sum(shortfall) AS total FROM shortfalls) ORDER BY position;
INSERT INTO run_history.labels BY NAME
SELECT run_number, 'obstacles' AS table_name, labels FROM run_history.labels WHERE table_name = 'contributions';

-- Series may have no common factor.
ALTER TABLE run_history.factor_series ALTER correlation DROP NOT NULL;

-- Earlier runs counted the factors of under 20 series by the elbow.
UPDATE run_history.provenance SET spec = json_merge_patch(spec, '{"components": "elbow"}')
WHERE (spec ->> 'kind') = 'factors' AND (spec ->> 'components') IS NULL
    AND run_number IN (SELECT run_number FROM run_history.factor_series GROUP BY run_number HAVING count(*) < 20);

-- Each limit of a monitor has episodes of its own. An earlier alarm keeps its episode, under its kind.
CREATE TABLE run_history.monitor_signals (
    run_number BIGINT NOT NULL, time TIMESTAMP NOT NULL, alarm_kind VARCHAR NOT NULL, variable VARCHAR NOT NULL,
    ratio DOUBLE NOT NULL, episode_start TIMESTAMP NOT NULL
);
INSERT INTO run_history.monitor_signals
SELECT
    stored.run_number, time, coalesce(alarm_kind, 'pattern'),
    CASE WHEN alarm_kind <> 'pattern' THEN coalesce(chief.variable, '') ELSE '' END,
    statistic / model.statistic_limit, stored.episode_start
FROM run_history.monitor_rows AS stored
JOIN run_history.runs AS run USING (run_number)
JOIN (
    SELECT evaluation, period, model_version, statistic_limit
    FROM run_history.monitor_models JOIN run_history.runs USING (run_number)
) AS model USING (evaluation, period, model_version)
LEFT JOIN (SELECT run_number, time, variable FROM run_history.monitor_causes WHERE rank = 1) AS chief
    USING (run_number, time)
WHERE stored.episode_start IS NOT NULL
ORDER BY 1, 2;
CREATE TABLE run_history.acknowledgements (
    run_number BIGINT NOT NULL, start_time TIMESTAMP NOT NULL, end_time TIMESTAMP NOT NULL, variables VARCHAR NOT NULL,
    verdict VARCHAR NOT NULL, silenced_until TIMESTAMP, reason VARCHAR, acknowledged_at TIMESTAMP NOT NULL
);
