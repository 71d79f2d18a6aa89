"""Filters, splitting and leaks."""
