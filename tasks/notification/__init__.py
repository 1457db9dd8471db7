"""Tell people what a run did, through the channels of the spec's `notify`."""
