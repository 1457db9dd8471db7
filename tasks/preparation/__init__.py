"""From a source's rows to each period's values, with only the changes that the spec states."""
