"""One WebSocket to one robot: the handshake, one reader and one writer."""

import asyncio
import json
import uuid
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, Self

from aiohttp import WSMsgType, web

from .mcp import McpClient
from .opus import FRAME_MS, SPEAKER_RATE
from .protocol import Audio, Hello, McpReply, Message, parse_message

# The firmware cannot send a message of this size.
MAX_MESSAGE_BYTES = 65_536
MAX_UNSENT_MESSAGES = 256
MAX_UNCLAIMED_MESSAGES = 512
# The robot accepts our hello first, which helps when its own got lost.
HELLO_GRACE_SECONDS = 3.0
# The robot never answers a close frame.
CLOSE_SECONDS = 0.5


class Link:
    """Carries messages both ways without ever making the reader wait."""

    def __init__(self, socket: web.WebSocketResponse) -> None:
        self.mcp = McpClient(self.send)
        self.closed = asyncio.Event()
        self._socket = socket
        self._session_id = str(uuid.uuid4())
        self._greeted = asyncio.Event()
        self._unsent: asyncio.Queue[str | bytes] = asyncio.Queue(MAX_UNSENT_MESSAGES)
        self._unclaimed: deque[Message] = deque(maxlen=MAX_UNCLAIMED_MESSAGES)
        self._deliver: Callable[[Message], None] = self._unclaimed.append

    @staticmethod
    def new_socket() -> web.WebSocketResponse:
        """Return a socket that suits the firmware: no pings, no compression."""
        return web.WebSocketResponse(
            timeout=CLOSE_SECONDS, compress=False, max_msg_size=MAX_MESSAGE_BYTES
        )

    @classmethod
    @asynccontextmanager
    async def open(cls, socket: web.WebSocketResponse) -> AsyncIterator[Self]:
        """Run a prepared socket, and close it on leaving."""
        link = cls(socket)
        reader = asyncio.create_task(link._read())
        writer = asyncio.create_task(link._write())
        try:
            yield link
        finally:
            link.close()
            try:
                with suppress(TimeoutError):
                    async with asyncio.timeout(CLOSE_SECONDS * 2):
                        await writer
                        await socket.close()
            finally:
                reader.cancel()
                writer.cancel()

    async def greet(self) -> None:
        """Exchange hellos."""
        with suppress(TimeoutError):
            async with asyncio.timeout(HELLO_GRACE_SECONDS):
                await self._greeted.wait()
        audio = {
            "format": "opus",
            "sample_rate": SPEAKER_RATE,
            "channels": 1,
            "frame_duration": FRAME_MS,
        }
        self.send({"type": "hello", "transport": "websocket", "audio_params": audio})

    def deliver_to(self, listener: Callable[[Message], None]) -> None:
        """Pass on every message, beginning with those that came earlier."""
        self._deliver = listener
        while self._unclaimed:
            listener(self._unclaimed.popleft())

    def send(self, message: dict[str, Any]) -> None:
        """Queue a JSON message. The MCP firmware drops some without the session id."""
        addressed = message | {"session_id": self._session_id}
        self._enqueue(json.dumps(addressed, ensure_ascii=False))

    def send_audio(self, packet: bytes) -> None:
        """Queue one Opus packet."""
        self._enqueue(packet)

    def close(self) -> None:
        """End the link. What is already queued still goes out."""
        self.closed.set()
        self._greeted.set()
        self._unsent.shutdown()
        self.mcp.close()

    def _enqueue(self, frame: str | bytes) -> None:
        try:
            self._unsent.put_nowait(frame)
        except asyncio.QueueFull, asyncio.QueueShutDown:
            self.close()

    async def _write(self) -> None:
        try:
            with suppress(asyncio.QueueShutDown, ConnectionError):
                while True:
                    frame = await self._unsent.get()
                    if isinstance(frame, str):
                        # Models emit lone surrogates now and then.
                        text = frame.encode(errors="replace")
                        await self._socket.send_frame(text, WSMsgType.TEXT)
                    else:
                        await self._socket.send_bytes(frame)
        finally:
            self.close()

    async def _read(self) -> None:
        try:
            with suppress(ConnectionError):
                async for frame in self._socket:
                    if frame.type is WSMsgType.BINARY:
                        self._deliver(Audio(frame.data))
                    elif frame.type is WSMsgType.TEXT:
                        self._route(parse_message(frame.data))
                    # Buffered frames come with no pause, and would hog the loop.
                    await asyncio.sleep(0)
        finally:
            self.close()

    def _route(self, message: Message | None) -> None:
        if isinstance(message, Hello):
            self._greeted.set()
        elif isinstance(message, McpReply):
            self.mcp.resolve(message)
        elif message is not None:
            self._deliver(message)
