"""What a conversation has taught: keeping it, serving it, and acting on what the local engine can."""
