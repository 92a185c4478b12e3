"""Step 3: say what two statements are to each other."""
