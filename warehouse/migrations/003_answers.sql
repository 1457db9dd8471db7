-- Earlier runs drew entities in the order of their ids.
UPDATE run_history.provenance SET spec = json_merge_patch(spec, '{"robustness": {"draw_by": "ids"}}')
WHERE spec ->> 'kind' = 'evaluation';

-- What the spec has said of a run's values, and of its baseline.
CREATE TABLE run_history.corrected (
    run_number BIGINT NOT NULL, group_name VARCHAR NOT NULL, entity VARCHAR NOT NULL, indicator VARCHAR NOT NULL,
    source_value DOUBLE, value DOUBLE, reason VARCHAR NOT NULL
);
ALTER TABLE run_history.provenance ADD COLUMN kept_baseline VARCHAR;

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

-- Series may have no common factor.
ALTER TABLE run_history.factor_series ALTER correlation DROP NOT NULL;

-- Earlier runs counted the factors of under 20 series by the elbow.
UPDATE run_history.provenance SET spec = json_merge_patch(spec, '{"components": "elbow"}')
WHERE (spec ->> 'kind') = 'factors' AND (spec ->> 'components') IS NULL
    AND run_number IN (SELECT run_number FROM run_history.factor_series GROUP BY run_number HAVING count(*) < 20);
