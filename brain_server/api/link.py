"""The WebSocket over which Home Assistant runs its turns."""

import asyncio
import json
import logging
from dataclasses import dataclass, field

from aiohttp import WSCloseCode, WSMsgType, web

from ..errors import RequestError
from ..scene import Scene
from ..turns.faculties import Faculties
from ..turns.link import MAX_MESSAGE_BYTES, Link

_LOGGER = logging.getLogger(__name__)

PROTOCOL_VERSION = "1"
MAX_LINKS = 4
HEARTBEAT_SECONDS = 30
CLOSE_SECONDS = 1
MAX_UNSENT_BYTES = 32 << 20


@dataclass(frozen=True)
class LinkRoutes:
    """The WebSocket `/link`. The scene is relayed to the newest link."""

    faculties: Faculties
    scene: Scene
    _links: list[Link] = field(default_factory=list)

    async def link(self, request: web.Request) -> web.WebSocketResponse:
        """Serve one client until it leaves."""
        if request.query.get("version") != PROTOCOL_VERSION:
            raise RequestError(f"This brain speaks /link?version={PROTOCOL_VERSION}")
        if len(self._links) >= MAX_LINKS:
            raise web.HTTPTooManyRequests(text=f"The brain takes {MAX_LINKS} links")
        socket = web.WebSocketResponse(
            timeout=CLOSE_SECONDS,
            heartbeat=HEARTBEAT_SECONDS,
            max_msg_size=MAX_MESSAGE_BYTES,
            compress=False,
        )
        await socket.prepare(request)
        outbox = _Outbox(socket, request)
        link = Link(self.faculties, outbox.send)
        self._links.append(link)
        self.scene.relay = link.relay
        writer = asyncio.create_task(outbox.write())
        try:
            await _read(socket, link)
        finally:
            writer.cancel()
            self._links.remove(link)
            self.scene.relay = self._links[-1].relay if self._links else None
            await link.close()
        return socket


async def _read(socket: web.WebSocketResponse, link: Link) -> None:
    async for frame in socket:
        try:
            is_text = frame.type is WSMsgType.TEXT
            link.receive(json.loads(frame.data) if is_text else frame.data)
        except RequestError, ValueError, RecursionError:
            await socket.close(
                code=WSCloseCode.PROTOCOL_ERROR, message=b"Not a message of this link"
            )


class _Outbox:
    """Messages in order. A client that stops reading them is cut off."""

    def __init__(self, socket: web.WebSocketResponse, request: web.Request) -> None:
        self._socket = socket
        self._request = request
        self._queue = asyncio.Queue[str | bytes]()
        self._unsent_bytes = 0

    def send(self, message: str | bytes) -> None:
        self._unsent_bytes += len(message)
        if self._unsent_bytes <= MAX_UNSENT_BYTES:
            self._queue.put_nowait(message)
        elif self._request.transport:
            self._request.transport.abort()

    async def write(self) -> None:
        try:
            while True:
                message = await self._queue.get()
                if isinstance(message, str):
                    await self._socket.send_str(message)
                else:
                    await self._socket.send_bytes(message)
                self._unsent_bytes -= len(message)
        except ConnectionError:
            _LOGGER.debug("A link closed with messages unsent")
