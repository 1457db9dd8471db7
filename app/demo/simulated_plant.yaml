# A simulated heated tank, not real data. It leaks on 17 January, and a thermometer is biased on the 20th.
# Edit this file, then run: eigenrank monitor simulated_plant.yaml
name: simulated_plant
kind: monitor
source: {database: simulated_plant.duckdb, table: readings}
time: read_at
labels: fault
train: {from: 2026-01-01, to: 2026-01-14}
false_alarm_rate: 0.001
