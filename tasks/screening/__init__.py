"""Deciding who is ranked, and on what values."""
