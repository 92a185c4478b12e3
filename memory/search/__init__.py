"""Finding beliefs by meaning and by words."""
