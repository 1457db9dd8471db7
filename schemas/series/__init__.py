"""The specs, tables and findings of monitors and dynamic factors."""
