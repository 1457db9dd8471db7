"""The spec, the contract of every table, and the findings."""
