"""Using what was learned. The public surface is the CLI, REST, MCP and `trodden.client`; the rest is internal."""
