"""Step 5: read statements against a question."""
