# The US economy by quarter, 1959-2009: statsmodels' macrodata (public domain; from FRED and the BLS).
# Edit this file, then run: eigenrank factors us_economy.yaml
name: us_economy
kind: factors
source: {database: us_economy.duckdb, table: quarters}
time: quarter
variables: [realgdp, realcons, realinv, realgovt, realdpi, cpi, m1, tbilrate, unemp]
