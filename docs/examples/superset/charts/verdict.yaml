slice_name: Verdict
viz_type: table
params:
  viz_type: table
  query_mode: aggregate
  groupby: [period, verdict]
  metrics:
  - {expressionType: SQL, sqlExpression: count(rank), label: Ranked, hasCustomLabel: true}
  adhoc_filters:
  - {expressionType: SQL, clause: WHERE, sqlExpression: is_latest}
  show_cell_bars: false
uuid: 2a79238e-a42e-507d-a189-6c24611e2829
dataset_uuid: 91679f13-7b7f-5b22-8543-825820974b96
version: 1.0.0
