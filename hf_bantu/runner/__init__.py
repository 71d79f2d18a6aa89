"""From a recipe's stages to a run folder. The only package that joins the others."""
