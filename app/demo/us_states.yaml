# Safety and prosperity in the 50 US states, 2000-2010.
# Data: Cheng and Hoekstra (2013), from the `castle` table of the causaldata package (MIT licence).
# Edit this file, then run: eigenrank evaluate us_states.yaml
name: us_states
source: {database: us_states.duckdb, table: states}
entity: state
period: year
title: Safety and prosperity in the US states
grades: {by: share, levels: {A: 0.2, B: 0.5, C: 0.3}}
scorecards: true

indicators:
  homicide: {direction: negative, label: Homicides, unit: per 100000}
  robbery: {direction: negative, label: Robberies, unit: per 100000}
  assault: {direction: negative, label: Assaults, unit: per 100000}
  burglary: {direction: negative, label: Burglaries, unit: per 100000}
  larceny: {direction: negative, label: Larcenies, unit: per 100000}
  vehicle_theft: {direction: negative, label: Vehicle thefts, unit: per 100000}
  # A value outside its range stops the period.
  gun_share_of_robberies: {direction: negative, label: Share of robberies with a gun, range: [0, 1]}
  unemployment: {direction: negative, label: Unemployment, unit: "%", range: [0, 100]}
  poverty: {direction: negative, label: Poverty, unit: "%", range: [0, 100]}
  median_income: {direction: positive, label: Median income, unit: USD}
  prisoners: {direction: negative, label: Prisoners, unit: per 100000}
  # States with more crime hire more police, so this goes against the rest. Without trade_off, that is a warning.
  police: {direction: positive, label: Police, unit: per 100000, trade_off: true}

# Any Great Expectations rule. A blocking one stops the period; a warning becomes a finding.
expectations:
  - {type: expect_table_row_count_to_equal, value: 50}
  - {type: expect_column_values_to_be_between, column: police, min_value: 100, severity: warning}
