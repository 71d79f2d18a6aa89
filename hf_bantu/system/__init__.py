"""This machine: its cores and devices, optional libraries, and reading and writing files."""
