"""Looking at a source to draft its spec. Only `init` guesses: a run follows the spec."""
