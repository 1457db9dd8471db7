"""Checking one period's values against the spec, the user's rules and any open questions."""
