"""Running jobs on a Dask cluster. Only `--scheduler` imports this package."""
