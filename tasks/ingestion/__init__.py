"""Reading an evaluation's source, and choosing its periods."""
