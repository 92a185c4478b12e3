"""Looking back: why a belief stands or fell, what was believed when, and what has changed. Nothing is written."""
