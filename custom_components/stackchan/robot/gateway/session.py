"""One MCP session with a gateway, over streamable HTTP."""

import asyncio
import itertools
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from typing import Any, Self

from ..errors import RobotError, RobotRefusedError, RobotUnreachableError
from ..events import Touched
from ..identify import MAX_VERSION_LENGTH
from ..mcp import REPLY_SECONDS, read_result
from ..protocol import parse_touch
from .address import Address, read_json

SERVER_NAME = "stackchanmcp"
PROTOCOL_VERSION = "2025-06-18"
SESSION_HEADER = "Mcp-Session-Id"
TOUCH_METHOD = "stackchan/event"
QUEUE_FULL = -32000
# A failure that comes at once must not be retried at once.
BACK_OFF_SECONDS = 0.25
NOTICE_SECONDS = 2.0


class Session:
    """Calls the gateway's tools, and takes back each call that we give up on."""

    def __init__(self, address: Address) -> None:
        self.version = ""
        self.reports_touch = False
        # Set when a call has failed, perhaps because the robot has gone.
        self.in_doubt = asyncio.Event()
        self._address = address
        self._headers = {"Accept": "application/json, text/event-stream"}
        self._ids = itertools.count(1)
        self._withdrawals: set[asyncio.Task[None]] = set()

    @classmethod
    @asynccontextmanager
    async def open(cls, address: Address) -> AsyncIterator[Self]:
        """Begin a session. Ending it drops whatever of ours is still queued."""
        session = cls(address)
        try:
            await session._initialize()
            yield session
        finally:
            for withdrawal in session._withdrawals:
                withdrawal.cancel()
            if SESSION_HEADER in session._headers:
                await session._tell("DELETE")

    async def robots(self) -> dict[str, str]:
        """Return the id of each ready robot's connection, by its device id."""
        match await self.call("list_devices"):
            case {"devices": list(devices)}:
                return dict(filter(None, map(_ready, devices)))
        raise RobotRefusedError("the gateway did not list its robots")

    async def make_default(self, device_id: str) -> None:
        """Choose the robot that gets `/pcm`, and that `get_status` describes."""
        await self.call("set_default_device", {"device_id": device_id})

    async def call(
        self,
        tool: str,
        arguments: dict[str, Any] | None = None,
        *,
        timeout: float | None = None,
    ) -> object:
        """Run one of the gateway's tools and return its text, parsed."""
        params = {"name": tool, "arguments": arguments or {}}
        match await self._request("tools/call", params, timeout):
            case {"isError": False, "content": [{"text": str(text)}, *_]}:
                return read_result(tool, text)
        raise RobotRefusedError(f"{tool} gave no result")

    async def follow_touches(self, on_touch: Callable[[str, Touched], None]) -> None:
        """Report each touch and its connection's id, until the gateway goes."""
        async with self._address.request(
            "GET", "mcp", self._headers, seconds=None
        ) as response:
            async for line in response.content:
                with suppress(ValueError, RecursionError):
                    match json.loads(line.removeprefix(b"data:")):
                        case {"params": {"session_id": str(source)} as event} if (
                            touch := parse_touch(event)
                        ):
                            on_touch(source, touch)

    async def _initialize(self) -> None:
        params = {
            "protocolVersion": PROTOCOL_VERSION,
            "capabilities": {},
            "clientInfo": {"name": "home-assistant-stackchan", "version": "1"},
        }
        result = await self._request("initialize", params)
        match result:
            case {"serverInfo": {"name": name, "version": str(version)}} if (
                name == SERVER_NAME
            ):
                self.version = version[:MAX_VERSION_LENGTH]
            case _:
                raise RobotRefusedError("it is not a stackchan-mcp gateway")
        match result:
            case {"capabilities": {"experimental": dict(offered)}}:
                self.reports_touch = TOUCH_METHOD in offered
        self._headers["MCP-Protocol-Version"] = PROTOCOL_VERSION
        await self._notify("initialized", {})

    async def _request(
        self, method: str, params: dict[str, Any], timeout: float | None = None
    ) -> object:
        request_id, reply = next(self._ids), None
        try:
            async with self._address.request(
                "POST",
                "mcp",
                self._headers,
                seconds=timeout or REPLY_SECONDS,
                json=_message(method, params) | {"id": request_id},
            ) as response:
                if response.status == HTTPStatus.OK and (
                    given := response.headers.get(SESSION_HEADER)
                ):
                    self._headers[SESSION_HEADER] = given
                reply = await read_json(response)
        except RobotUnreachableError:
            await asyncio.sleep(BACK_OFF_SECONDS)
            raise
        finally:
            if reply is None and method == "tools/call":
                self._withdraw(request_id)
        match reply:
            case {"result": result}:
                return result
            case {"error": {"code": code}} if code == QUEUE_FULL:
                await asyncio.sleep(BACK_OFF_SECONDS)
                raise RobotUnreachableError("the gateway's queue is full")
        raise RobotRefusedError(f"the gateway refused {method}")

    def _withdraw(self, request_id: int) -> None:
        """Take a call out of the gateway's queue, where it would be run late."""
        task = asyncio.create_task(self._notify("cancelled", {"requestId": request_id}))
        self._withdrawals.add(task)
        task.add_done_callback(self._withdrawals.discard)

    async def _notify(self, subject: str, params: dict[str, Any]) -> None:
        await self._tell("POST", _message(f"notifications/{subject}", params))

    async def _tell(self, method: str, message: object = None) -> None:
        with suppress(RobotError):
            async with self._address.request(
                method, "mcp", self._headers, seconds=NOTICE_SECONDS, json=message
            ):
                pass


def _message(method: str, params: dict[str, Any]) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "method": method, "params": params}


def _ready(device: object) -> tuple[str, str] | None:
    match device:
        case {"device_id": str(name), "session_id": str(key), "initialized": True}:
            return name, key
    return None
