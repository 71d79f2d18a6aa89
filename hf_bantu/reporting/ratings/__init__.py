"""Blind ratings by speakers: the sheets that go out, and the marks that come back."""
