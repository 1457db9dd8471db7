"""The doubts that could change a result, and that only the spec can settle."""
