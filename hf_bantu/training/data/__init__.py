"""What a network is trained on, and in which order."""
