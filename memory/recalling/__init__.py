"""Step 5: answer a question from alive beliefs."""
