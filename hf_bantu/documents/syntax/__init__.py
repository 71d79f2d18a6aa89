"""The small languages that are written inside the text of other formats."""
