"""How good a translation is, and how well a model predicts a reference."""
