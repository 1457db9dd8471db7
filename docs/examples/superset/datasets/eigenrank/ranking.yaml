table_name: ranking
main_dttm_col: null
metrics: []
columns:
- {column_name: evaluation, verbose_name: Evaluation, type: VARCHAR, groupby: true, filterable: true}
- {column_name: group_name, verbose_name: Group, type: VARCHAR, groupby: true, filterable: true}
- {column_name: period, verbose_name: Period, type: VARCHAR, groupby: true, filterable: true}
- {column_name: period_start, verbose_name: Start, type: DATE, is_dttm: true, groupby: true, filterable: true}
- {column_name: is_latest, verbose_name: Latest, type: BOOLEAN, groupby: true, filterable: true}
- {column_name: entity_label, verbose_name: Name, type: VARCHAR, groupby: true, filterable: true}
- {column_name: rank, verbose_name: Rank, type: BIGINT, groupby: true, filterable: true}
- {column_name: rank_low, verbose_name: Best, type: BIGINT, groupby: true, filterable: true}
- {column_name: rank_high, verbose_name: Worst, type: BIGINT, groupby: true, filterable: true}
- {column_name: rank_change, verbose_name: Change, type: BIGINT, groupby: true, filterable: true}
- {column_name: grade, verbose_name: Grade, type: VARCHAR, groupby: true, filterable: true}
- {column_name: score_100, verbose_name: Score, type: FLOAT, groupby: true, filterable: true}
- {column_name: verdict, verbose_name: Verdict, type: VARCHAR, groupby: true, filterable: true}
uuid: 91679f13-7b7f-5b22-8543-825820974b96
database_uuid: f4721934-56dd-5087-b849-a0d2b2e05004
version: 1.0.0
