SELECT
    evaluation, period, group_name, run_id, category, count(*) AS entities,
    round(avg(score), 10) AS mean_score, round(avg(score_100), 10) AS mean_score_100, avg(rank) AS mean_rank
FROM run_history.ranking
JOIN run_history.run_states USING (run_number)
WHERE is_current AND rank IS NOT NULL AND category IS NOT NULL
GROUP BY evaluation, period, group_name, run_id, category
