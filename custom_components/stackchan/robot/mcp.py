"""A client for the MCP server that runs on the robot."""

import asyncio
import itertools
import json
from collections.abc import Callable
from typing import Any, Protocol

from .errors import RobotRefusedError, RobotUnreachableError
from .protocol import McpReply

REPLY_SECONDS = 5.0
MAX_TOOL_PAGES = 16

type ToolSchemas = dict[str, dict[str, Any]]


class ToolCaller(Protocol):
    """A way to the robot's tools."""

    async def call(
        self,
        tool: str,
        arguments: dict[str, Any] | None = None,
        *,
        timeout: float | None = None,
    ) -> object:
        """Run a tool and return its result, parsed."""


class McpClient:
    """Sends requests and pairs replies with them by id, as they come out of order."""

    def __init__(self, send: Callable[[dict[str, Any]], None]) -> None:
        self._send = send
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[McpReply | None]] = {}
        self._closed = False

    async def initialize(self, capabilities: dict[str, Any]) -> tuple[str, str]:
        """Hand over our capabilities, and return the firmware's name and version."""
        match await self._request("initialize", {"capabilities": capabilities}):
            case {"serverInfo": {"name": str(name), "version": str(version)}}:
                return name, version
        raise RobotRefusedError("the robot did not say what it is")

    async def list_tools(self) -> ToolSchemas:
        """Return the input schema of every tool, by name."""
        tools: ToolSchemas = {}
        cursor = ""
        for _ in range(MAX_TOOL_PAGES):
            page = await self._request("tools/list", {"cursor": cursor})
            if not isinstance(listed := page.get("tools"), list):
                raise RobotRefusedError("the tool list is malformed")
            for tool in listed:
                match tool:
                    case {"name": str(name), "inputSchema": dict(schema)}:
                        tools[name] = schema
            if not (cursor := page.get("nextCursor", "")):
                return tools
        raise RobotRefusedError("the tool list does not end")

    async def call(
        self,
        tool: str,
        arguments: dict[str, Any] | None = None,
        *,
        timeout: float | None = None,
    ) -> object:
        """Run a tool and return its result, parsed."""
        params = {"name": tool, "arguments": arguments or {}}
        match await self._request("tools/call", params, timeout):
            case {"content": [{"text": str(text)}]}:
                return read_result(tool, text)
        raise RobotRefusedError(f"{tool} gave no result")

    def resolve(self, reply: McpReply) -> None:
        """Wake whoever waits for this reply. A late one is dropped."""
        if (waiter := self._waiting.get(reply.request_id)) and not waiter.done():
            waiter.set_result(reply)

    def close(self) -> None:
        """Fail every request, present and future."""
        self._closed = True
        for waiter in self._waiting.values():
            if not waiter.done():
                waiter.set_result(None)

    async def _request(
        self, method: str, params: dict[str, Any], timeout: float | None = None
    ) -> dict[str, Any]:
        if self._closed:
            raise RobotUnreachableError("the connection is closed")
        request_id = next(self._ids)
        waiter = self._waiting[request_id] = asyncio.Future()
        request = {"jsonrpc": "2.0", "id": request_id, "method": method}
        self._send({"type": "mcp", "payload": request | {"params": params}})
        try:
            async with asyncio.timeout(timeout or REPLY_SECONDS):
                reply = await waiter
        except TimeoutError as error:
            raise RobotUnreachableError(f"no answer to {method}") from error
        finally:
            del self._waiting[request_id]
        if reply is None:
            raise RobotUnreachableError("the connection is closed")
        if reply.error is not None:
            raise RobotRefusedError(reply.error)
        return reply.result


def read_result(tool: str, text: str) -> object:
    """Parse a tool's text, where failure is reported: `isError` is always false."""
    try:
        result = json.loads(text)
    except ValueError, RecursionError:
        return text
    match result:
        case False | {"ok": False} | {"available": False} | {"error": str()}:
            raise RobotRefusedError(f"{tool} failed")
    return result
