"""The firmware's WebSocket client, whose bad manners no library would copy."""

import asyncio
import base64
import os
import re
import ssl
import struct
from contextlib import closing, suppress
from enum import IntEnum
from typing import Self

import numpy as np

MAX_SHORT_LENGTH = 125
LENGTH_16, LENGTH_64 = 126, 127
MAX_SEND_BYTES = 65_535
MAX_RECEIVE_BYTES = 1 << 20
FINAL = MASKED = 0x80
# The first colon after the scheme starts the port, even inside the path.
URL = re.compile(r"(wss?)://(?:([^:]+):([0-9]{1,5})|([^:/]+))(/[^\r\n]*)?")


class Opcode(IntEnum):
    """The kinds of frame."""

    CONTINUATION = 0
    TEXT = 1
    BINARY = 2
    CLOSE = 8
    PING = 9
    PONG = 10


class RefusedError(ConnectionError):
    """The server answered the handshake with another status than 101."""

    def __init__(self, status: int) -> None:
        super().__init__(f"status {status}")
        self.status = status


class OversizedError(ConnectionError):
    """The server sent more than the robot has RAM for."""


def encode_frame(opcode: int, payload: bytes) -> bytes:
    """Return one masked, unfragmented frame."""
    size = len(payload)
    if size <= MAX_SHORT_LENGTH:
        length = struct.pack("!B", MASKED | size)
    elif size <= MAX_SEND_BYTES:
        length = struct.pack("!BH", MASKED | LENGTH_16, size)
    else:
        length = struct.pack("!BQ", MASKED | LENGTH_64, size)
    mask = os.urandom(4)
    key = np.frombuffer(mask * (size // 4 + 1), np.uint8, size)
    masked = np.frombuffer(payload, np.uint8) ^ key
    return bytes([FINAL | opcode]) + length + mask + masked.tobytes()


class WebSocket:
    """One connection. It never pings and never sends a close frame."""

    def __init__(
        self, url: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self.url = url
        self.writer = writer
        self._reader = reader
        self._opcode = 0
        self._fragments = b""

    @classmethod
    async def open(cls, url: str, headers: dict[str, str]) -> Self:
        """Connect, or raise OSError."""
        parts = URL.fullmatch(url)
        if not parts or int(parts[3] or 0) >= 1 << 16:
            raise ConnectionError("the firmware cannot parse this URL")
        secure = parts[1] == "wss"
        host, path = parts[2] or parts[4], parts[5] or "/"
        reader, writer = await asyncio.open_connection(
            host,
            int(parts[3] or (443 if secure else 80)),
            ssl=await asyncio.to_thread(ssl.create_default_context) if secure else None,
        )
        socket = cls(url, reader, writer)
        try:
            await socket._handshake(host, path, headers)
        except BaseException:
            writer.close()
            raise
        return socket

    async def _handshake(self, host: str, path: str, headers: dict[str, str]) -> None:
        headers = headers | {
            "Connection": "Upgrade",
            "Sec-WebSocket-Key": base64.b64encode(os.urandom(16)).decode(),
            "Sec-WebSocket-Version": "13",
            "Upgrade": "websocket",
        }
        lines = [f"GET {path} HTTP/1.1", f"Host: {host}"]
        lines += [f"{name}: {value}" for name, value in sorted(headers.items())]
        self.writer.write("\r\n".join([*lines, "", ""]).encode())
        try:
            reply = await self._reader.readuntil(b"\r\n\r\n")
        except (EOFError, asyncio.LimitOverrunError) as error:
            raise ConnectionError("no answer to the handshake") from error
        if b"HTTP/1.1 101" not in reply:
            status = re.match(rb"\S+ ([0-9]{3})", reply)
            raise RefusedError(int(status[1]) if status else 0)

    async def receive(self) -> tuple[int, bytes]:
        """Return the next whole message. A lost connection reads as a close."""
        while True:
            try:
                first, payload = await self._read_frame()
            except OversizedError:
                raise
            except EOFError, OSError:
                return Opcode.CLOSE, b""
            opcode = first & 0x0F
            if opcode >= Opcode.CLOSE:
                return opcode, payload
            self._opcode = opcode or self._opcode
            self._fragments += payload
            if first & FINAL:
                message, self._fragments = self._fragments, b""
                return self._opcode, message

    async def linger(self) -> None:
        """Answer nothing until the server gives up on this socket."""
        with closing(self.writer), suppress(OSError):
            while await self._reader.read(MAX_RECEIVE_BYTES):
                pass

    async def _read_frame(self) -> tuple[int, bytes]:
        first, size = await self._reader.readexactly(2)
        if size in {LENGTH_16, LENGTH_64}:
            width = 2 if size == LENGTH_16 else 8
            size = int.from_bytes(await self._reader.readexactly(width))
        if len(self._fragments) + size > MAX_RECEIVE_BYTES:
            raise OversizedError
        return first, await self._reader.readexactly(size)
