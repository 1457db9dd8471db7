"""Pages made from the result tables alone."""
