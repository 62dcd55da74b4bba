"""What REST and MCP offer their callers: runs, capabilities, tools and search, each for one principal."""
