"""The SQL of the views that are more than the current rows of one table."""
