"""Laying a period's results out as the tables that are published."""
