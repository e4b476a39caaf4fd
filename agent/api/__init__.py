"""What other programs and the console reach: the HTTP server, its access rules, and MCP."""
