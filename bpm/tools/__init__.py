"""What an agent can do: skills, HTTP, MCP servers, knowledge and files."""
