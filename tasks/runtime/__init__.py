"""How steps run: as Prefect tasks, with retries, and on a Dask cluster."""
