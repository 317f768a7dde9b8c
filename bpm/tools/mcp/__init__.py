"""MCP servers over streamable HTTP. Only `toolbox` can be imported without the `mcp` extra."""
