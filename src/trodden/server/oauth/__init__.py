"""OAuth 2.1 for REST and MCP. The MCP SDK handles the protocol, and the dashboard asks for consent."""
