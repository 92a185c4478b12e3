"""Editions: aligning two documents, and telling whether the later one restates the earlier."""
