"""The mathematics of time-ordered data. Values are (n rows, p variables), row-major, oldest first."""
