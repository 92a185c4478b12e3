"""Step 1: turn a file into the text of documents."""
