"""An MCP server for the tests, on standard input and output."""

from mcp.server.mcpserver import MCPServer

server = MCPServer("crm")


@server.tool()
def look(name: str) -> str:
    return f"Saw {name}."


@server.tool()
def erase(name: str) -> str:
    return f"Erased {name}."


@server.tool()
def purge() -> str:
    return "Purged."


server.run()
