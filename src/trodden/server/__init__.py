"""The daemon: the REST API, the dashboard and MCP over HTTP, in one application."""
