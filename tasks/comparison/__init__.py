"""Comparing a ranking with its variants and draws, and judging it."""
