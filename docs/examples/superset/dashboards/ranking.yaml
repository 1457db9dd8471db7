dashboard_title: Ranking
slug: eigenrank
published: true
position:
  DASHBOARD_VERSION_KEY: v2
  ROOT_ID:
    type: ROOT
    id: ROOT_ID
    children: [GRID_ID]
  GRID_ID:
    type: GRID
    id: GRID_ID
    children: [ROW-1]
  ROW-1:
    type: ROW
    id: ROW-1
    children: [CHART-1, COLUMN-1]
    meta: {background: BACKGROUND_TRANSPARENT}
  COLUMN-1:
    type: COLUMN
    id: COLUMN-1
    children: [CHART-2, CHART-3, CHART-4]
    meta: {width: 6, background: BACKGROUND_TRANSPARENT}
  CHART-1:
    type: CHART
    id: CHART-1
    children: []
    meta: {chartId: 1, uuid: 23ea3cd5-cb01-5ef6-b018-ae0c607b0d50, width: 6, height: 100}
  CHART-2:
    type: CHART
    id: CHART-2
    children: []
    meta: {chartId: 2, uuid: 2a79238e-a42e-507d-a189-6c24611e2829, width: 6, height: 18}
  CHART-3:
    type: CHART
    id: CHART-3
    children: []
    meta: {chartId: 3, uuid: 17a66078-d626-5730-af41-4690eafd925f, width: 6, height: 40}
  CHART-4:
    type: CHART
    id: CHART-4
    children: []
    meta: {chartId: 4, uuid: 61c63ac6-2ad1-5eaa-ae1a-6986375cf395, width: 6, height: 38}
metadata:
  native_filter_configuration:
  - id: NATIVE_FILTER-evaluation
    type: NATIVE_FILTER
    name: Evaluation
    filterType: filter_select
    targets:
    - datasetUuid: 91679f13-7b7f-5b22-8543-825820974b96
      column: {name: evaluation}
    controlValues: {defaultToFirstItem: true, multiSelect: false, enableEmptyFilter: true}
    requiredFirst: true
    defaultDataMask:
      extraFormData: {}
      filterState: {}
    cascadeParentIds: []
    scope:
      rootPath: [ROOT_ID]
      excluded: []
  - id: NATIVE_FILTER-group_name
    type: NATIVE_FILTER
    name: Group
    filterType: filter_select
    targets:
    - datasetUuid: 91679f13-7b7f-5b22-8543-825820974b96
      column: {name: group_name}
    controlValues: {defaultToFirstItem: true, multiSelect: false, enableEmptyFilter: true}
    requiredFirst: true
    defaultDataMask:
      extraFormData: {}
      filterState: {}
    cascadeParentIds: [NATIVE_FILTER-evaluation]
    scope:
      rootPath: [ROOT_ID]
      excluded: []
uuid: f8780f5c-8c2a-5415-aa34-c0bbcffc3c4e
version: 1.0.0
