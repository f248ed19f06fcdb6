"""An MCP server, on standard input or on the listening socket whose number is given."""

import os
import socket
import sys

import uvicorn
from mcp.server import MCPServer

server = MCPServer("stand-in")


@server.tool(name="maths.add")
def add(a: int, b: int) -> str:
    return f"{a + b} {os.environ.get('UNIT')} {os.environ.get('OPENAI_API_KEY')}"


@server.tool()
def crash() -> str:
    os._exit(1)


@server.tool()
def forbidden() -> str:
    return "ran"


async def guarded(scope, receive, send):
    if scope["type"] == "http":
        assert (b"authorization", b"Bearer key") in scope["headers"]
    await app(scope, receive, send)


if sys.argv[1:]:
    app = server.streamable_http_app()
    listening = socket.socket(fileno=int(sys.argv[1]))
    uvicorn.Server(uvicorn.Config(guarded, log_level="error")).run([listening])
else:
    server.run()
