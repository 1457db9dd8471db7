"""Findings, errors and labels, in English and Chinese."""
