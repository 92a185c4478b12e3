"""Step 2: turn a document's text into statements that stand alone."""
