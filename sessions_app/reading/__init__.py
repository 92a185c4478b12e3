"""Reading a message: what each of its sentences does."""
