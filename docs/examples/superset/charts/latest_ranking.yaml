slice_name: Latest ranking
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [rank, entity_label, grade, score_100, rank_low, rank_high, rank_change]
  order_by_cols: ['["rank", true]']
  adhoc_filters:
  - {expressionType: SQL, clause: WHERE, sqlExpression: is_latest}
  row_limit: 10000
  include_search: true
  show_cell_bars: false
  column_config:
    score_100: {d3NumberFormat: .1f}
uuid: 23ea3cd5-cb01-5ef6-b018-ae0c607b0d50
dataset_uuid: 91679f13-7b7f-5b22-8543-825820974b96
version: 1.0.0
