"""What spans the apps: commands, MCP, erasing, export, backup and the demo."""
