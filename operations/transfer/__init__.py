"""A whole dataset as JSON Lines, out and in. It lives here because it spans all three apps."""
