"""MCP: one server for the whole workspace, and one for each site. Neither keeps anything between requests."""
