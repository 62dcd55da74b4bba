"""The dashboard: pages rendered on the server, from the same functions as the CLI, REST and MCP."""
