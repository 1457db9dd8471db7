-- Sums are rounded, since their order differs from one query to the next.
SELECT *, round(shortfall / nullif(sum(shortfall) OVER (PARTITION BY evaluation, period, group_name, entity), 0), 10) AS obstacle_degree
FROM (
    SELECT
        *,
        rank() OVER (peers ORDER BY merit DESC) AS indicator_rank,
        median(value) OVER peers AS peer_median,
        CASE direction WHEN 'positive' THEN 1 ELSE -1 END * quantile_cont(merit, 0.75) OVER peers AS best_quartile,
        contribution - round(avg(contribution) OVER peers, 10) AS lift,
        max(merit) OVER peers AS best,
        weight * coalesce((best - merit) / nullif(best - min(merit) OVER peers, 0), 0) AS shortfall
    FROM (
        SELECT
            contributions.*, inputs.value AS source_value, weight, direction,
            CASE
                WHEN direction = 'positive' THEN contributions.value
                WHEN ideal_low IS NULL THEN -contributions.value
                ELSE -greatest(ideal_low - contributions.value, 0, contributions.value - ideal_high)
            END AS merit
        FROM contributions
        JOIN weights USING (evaluation, period, group_name, indicator)
        JOIN inputs USING (evaluation, period, group_name, entity, indicator)
    )
    WINDOW peers AS (PARTITION BY evaluation, period, group_name, indicator)
)
