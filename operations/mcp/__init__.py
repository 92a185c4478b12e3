"""The MCP server: the same keys, roles and actions as the API, in replies small enough for a model's context."""
