"""Finding, hiding and restoring what a model must not change: numbers and markup."""
