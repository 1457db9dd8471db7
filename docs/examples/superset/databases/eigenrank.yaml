# Put your own server here before you import. Superset asks for the password.
# For DuckDB: duckdb:////path/warehouse_bi.duckdb?access_mode=read_only
sqlalchemy_uri: postgresql://reader:XXXXXXXXXX@localhost:5432/bi?options=-csearch_path=eigenrank
database_name: eigenrank
expose_in_sqllab: true
allow_dml: false
extra: {}
uuid: f4721934-56dd-5087-b849-a0d2b2e05004
version: 1.0.0
