"""Approved sentences and terms: the memory and the glossary."""
