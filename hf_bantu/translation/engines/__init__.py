"""What runs a model, and chains and combinations of models."""
