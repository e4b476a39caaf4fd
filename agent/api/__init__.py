"""What other programs and the console reach: the HTTP server, its access rules, and MCP."""

# Modules, so that a command which only draws pictures loads neither FastAPI nor MCP.
__all__ = ["mcp_server", "pictures", "server"]
