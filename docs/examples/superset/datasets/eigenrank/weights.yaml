table_name: weights
main_dttm_col: null
metrics: []
columns:
- {column_name: evaluation, verbose_name: Evaluation, type: VARCHAR, groupby: true, filterable: true}
- {column_name: group_name, verbose_name: Group, type: VARCHAR, groupby: true, filterable: true}
- {column_name: period, verbose_name: Period, type: VARCHAR, groupby: true, filterable: true}
- {column_name: indicator_label, verbose_name: Indicator, type: VARCHAR, groupby: true, filterable: true}
- {column_name: weight, verbose_name: Weight, type: FLOAT, groupby: true, filterable: true}
uuid: d22c3a4d-340c-5709-9256-bc002c1277c1
database_uuid: f4721934-56dd-5087-b849-a0d2b2e05004
version: 1.0.0
