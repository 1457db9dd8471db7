"""Checking one period's rows, and making one row of numbers for each entity."""
