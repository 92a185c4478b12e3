"""Text in, proposals out. Nothing here knows of Django or of the store."""
