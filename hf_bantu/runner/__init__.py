"""From a recipe's stages to a run folder."""
