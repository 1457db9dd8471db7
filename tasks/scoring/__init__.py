"""Fitting each group's model, and scoring its entities."""
