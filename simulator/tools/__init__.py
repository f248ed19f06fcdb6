"""The MCP server on the robot, and the tools of each firmware."""
