"""Scoring a model on a test set, and comparing systems."""
