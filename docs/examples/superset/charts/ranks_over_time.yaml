slice_name: Ranks over time
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  x_axis: period
  xAxisForceCategorical: true
  x_axis_sort_asc: true
  metrics:
  - {expressionType: SQL, sqlExpression: min(rank), label: Rank, hasCustomLabel: true}
  groupby: [entity_label]
  limit: 5
  timeseries_limit_metric: {expressionType: SQL, sqlExpression: min(CASE WHEN is_latest THEN rank END), label: Latest
      rank, hasCustomLabel: true}
  order_desc: false
  adhoc_filters: []
  row_limit: 10000
  markerEnabled: true
  show_legend: true
uuid: 17a66078-d626-5730-af41-4690eafd925f
dataset_uuid: 91679f13-7b7f-5b22-8543-825820974b96
version: 1.0.0
