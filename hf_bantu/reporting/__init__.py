"""A comparison in words, tables and pictures. docs/report.md describes the files."""
