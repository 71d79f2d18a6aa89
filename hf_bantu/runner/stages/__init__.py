"""A plan's stages, run one after another."""
