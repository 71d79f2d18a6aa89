"""Rank named systems on one test set, and test their differences."""
