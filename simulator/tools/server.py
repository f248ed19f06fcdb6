"""The JSON-RPC side of the robot's MCP server."""

import asyncio
import inspect
import json
import time
from collections import Counter
from functools import partial

from ..firmware.main_loop import MainLoop
from ..hardware.device import Device
from ..model import Json
from ..network.link import Link
from ..records import ToolCall
from .schema import Tool, ToolError

PAGE_BYTES = 8000
PAGE_ENVELOPE_BYTES = 100

_compact = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))


class McpServer:
    """Answers listings and mistakes at once, and runs tools on the main loop."""

    def __init__(self, device: Device, loop: MainLoop, link: Link) -> None:
        self._device = device
        self._records = device.records
        self._loop = loop
        self._link = link
        self._tools: dict[str, Tool] = {}
        self._pending: Counter[str] = Counter()
        self.photo_url = ""
        self.photo_token = ""

    def add(self, tools: list[Tool]) -> None:
        """Offer more tools."""
        self._tools |= {tool.name: tool for tool in tools}

    def is_pending(self, name: str) -> bool:
        """Tell whether a call to a tool is running or waiting to."""
        return self._pending[name] > 0

    def handle(self, request: Json) -> None:
        """Take one JSON-RPC object."""
        method, request_id = request.get("method"), request.get("id")
        if request.get("jsonrpc") != "2.0" or not isinstance(method, str):
            self._records.fault("an MCP request got no reply: not JSON-RPC 2.0")
        elif method.startswith("notifications"):
            return
        elif not isinstance(request.get("params", {}), dict):
            self._records.fault("an MCP request got no reply: params is no object")
        elif type(request_id) is not int or not -(2**31) <= request_id < 2**31:
            self._records.fault("an MCP request got no reply: id is no 32-bit integer")
        else:
            try:
                self._dispatch(request_id, method, request.get("params"))
            except ToolError as error:
                self._records.fault(f"an MCP request was rejected: {error}")
                self._fail(request_id, str(error))

    def _dispatch(self, request_id: int, method: str, params: Json | None) -> None:
        match method:
            case "initialize":
                self._reply(request_id, self._initialize(params or {}))
            case "tools/list":
                self._reply(request_id, self._page(params or {}))
            case "tools/call":
                self._accept_call(request_id, params)
            case _:
                # No fault: even an error tells a server that the robot is there.
                self._fail(request_id, f"Method not implemented: {method}")

    def _initialize(self, params: Json) -> Json:
        match params:
            case {"capabilities": {"vision": {"url": str(url)} as vision}}:
                self.photo_url, self.photo_token = url, vision.get("token") or ""
        return {
            "protocolVersion": "2024-11-05",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": self._device.board, "version": self._device.version},
        }

    def _page(self, params: Json) -> Json:
        tools = list(self._tools.values())
        if cursor := params.get("cursor"):
            names = list(self._tools)
            tools = tools[names.index(cursor) :] if cursor in names else []
        page: list[Json] = []
        size = PAGE_ENVELOPE_BYTES
        for tool in tools:
            if tool.hidden and params.get("withUserTools") is not True:
                continue
            listing = tool.listing()
            size += len(_compact(listing)) + 1
            if size > PAGE_BYTES:
                return {"tools": page, "nextCursor": tool.name}
            page.append(listing)
        return {"tools": page}

    def _accept_call(self, request_id: int, params: Json | None) -> None:
        if params is None:
            raise ToolError("Missing params")
        name, sent = params.get("name"), params.get("arguments", {})
        if not isinstance(name, str):
            raise ToolError("Missing name")
        if not isinstance(sent, dict):
            raise ToolError("Invalid arguments")
        if not (tool := self._tools.get(name)):
            raise ToolError(f"Unknown tool: {name}")
        values = [argument.read(sent.get(argument.name)) for argument in tool.arguments]
        if ignored := tool.ignored(sent):
            self._records.fault(f"{name} ignored the arguments {', '.join(ignored)}")
        self._pending[name] += 1
        call = ToolCall(name, sent, time.monotonic())
        self._loop.post(partial(self._run, request_id, call, values))

    async def _run(self, request_id: int, call: ToolCall, values: list[object]) -> None:
        self._records.tool_calls.append(call)
        try:
            if delay := self._device.tool_delays.get(call.name):
                await asyncio.sleep(delay)
            if call.name in self._device.unanswered_tools:
                return
            result = self._tools[call.name].run(*values)
            if inspect.isawaitable(result):
                result = await result
        except ToolError as error:
            self._fail(request_id, str(error))
        else:
            text = result if isinstance(result, str) else _compact(result)
            content = [{"type": "text", "text": text}]
            self._reply(request_id, {"content": content, "isError": False})
        finally:
            self._pending[call.name] -= 1

    def _reply(self, request_id: int, result: Json) -> None:
        payload = {"jsonrpc": "2.0", "id": request_id, "result": result}
        self._link.send(type="mcp", payload=payload)

    def _fail(self, request_id: int, message: str) -> None:
        # The firmware pastes the message in unescaped.
        self._link.send_text(
            f'{{"session_id":"{self._link.session_id}","type":"mcp","payload":'
            f'{{"jsonrpc":"2.0","id":{request_id},"error":{{"message":"{message}"}}}}}}'
        )
