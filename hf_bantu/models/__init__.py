"""The networks: how each is made, saved, opened and run."""
