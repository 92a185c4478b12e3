"""Reading a message in a conversation: what each of its sentences does, and to what."""
