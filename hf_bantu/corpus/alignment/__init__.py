"""Which sentences of two texts translate each other. docs/aligning.md describes the method."""
