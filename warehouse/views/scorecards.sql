-- Means are rounded, since the order of their sums differs from one query to the next.
SELECT
    *,
    rank() OVER (peers ORDER BY merit DESC) AS indicator_rank,
    median(value) OVER peers AS peer_median,
    CASE direction WHEN 'positive' THEN 1 ELSE -1 END * quantile_cont(merit, 0.75) OVER peers AS best_quartile,
    contribution - round(avg(contribution) OVER peers, 10) AS lift
FROM (
    SELECT
        contributions.*, inputs.value AS source_value, direction, obstacle_degree,
        CASE
            WHEN direction = 'positive' THEN contributions.value
            WHEN ideal_low IS NULL THEN -contributions.value
            ELSE -greatest(ideal_low - contributions.value, 0, contributions.value - ideal_high)
        END AS merit
    FROM contributions
    JOIN weights USING (evaluation, period, group_name, indicator)
    JOIN inputs USING (evaluation, period, group_name, entity, indicator)
    LEFT JOIN obstacles USING (evaluation, period, group_name, entity, indicator)
)
WINDOW peers AS (PARTITION BY evaluation, period, group_name, indicator)
