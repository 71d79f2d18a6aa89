"""A folder that `evaluate.load` accepts."""
