"""The spec: its models, reading it from YAML, and drafting it."""
