slice_name: Weights by period
viz_type: echarts_timeseries_bar
params:
  viz_type: echarts_timeseries_bar
  x_axis: period
  xAxisForceCategorical: true
  metrics:
  - {expressionType: SQL, sqlExpression: avg(weight), label: Weight, hasCustomLabel: true}
  groupby: [indicator_label]
  stack: Stack
  y_axis_format: .0%
  truncateYAxis: true
  y_axis_bounds: [0, 1]
  adhoc_filters: []
  row_limit: 10000
  show_legend: true
uuid: 61c63ac6-2ad1-5eaa-ae1a-6986375cf395
dataset_uuid: d22c3a4d-340c-5709-9256-bc002c1277c1
version: 1.0.0
