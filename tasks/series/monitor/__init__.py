"""Training a monitor, and scoring new readings with it."""
