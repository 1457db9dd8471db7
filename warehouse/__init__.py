"""Everything that speaks to DuckDB: reading sources and publishing results."""
