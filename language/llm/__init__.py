"""The engine for any OpenAI-compatible model: one client, and a module per task with its prompt and reply schema."""
