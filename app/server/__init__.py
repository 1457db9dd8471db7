"""Prefect's server, the specs that `serve` deploys to it, and the results site beside its UI."""
