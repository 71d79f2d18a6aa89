"""A page to type in, and a JSON route."""
