"""The session with a server: candidate addresses, the hello, and framing."""

import asyncio
import json
import re
import struct
import time
from contextlib import suppress
from typing import Protocol

from ..hardware import microphone
from ..hardware.device import Device
from ..model import Json, State
from ..tasks import Slot, Tasks
from .discovery import discover
from .radio import DEEP_POWER_SAVE, Radio
from .websocket import Opcode, OversizedError, RefusedError, WebSocket, encode_frame

AUDIO_HEADER_BYTES = {1: 0, 2: 16, 3: 4}


class Receiver(Protocol):
    """The firmware, as the link sees it."""

    state: State

    def on_message(self, message: Json) -> None:
        """Take a JSON message other than the hello."""

    def on_audio(self, packet: bytes) -> None:
        """Take an Opus packet."""

    def on_closed(self) -> None:
        """Learn that a session has ended."""


class Link:
    """At most one connection at a time."""

    def __init__(self, device: Device, tasks: Tasks, receiver: Receiver) -> None:
        self._device = device
        self._records = device.records
        self._receiver = receiver
        self._tasks = tasks
        self._reading = Slot(tasks)
        self._connecting = asyncio.Lock()
        self._greeted = asyncio.Event()
        self.radio = Radio(device.timings, tasks)
        self.socket: WebSocket | None = None
        self.connected = False
        self.session_id = ""
        self.last_heard_at = 0.0

    async def connect(self) -> bool:
        """Try each candidate until one completes the hello."""
        async with self._connecting:
            if self.connected:
                return True
            for url in await self._candidates():
                if await self._try(url):
                    return True
            return False

    def close(self, *, unnoticed: bool = False) -> None:
        """Close TCP without a close frame, or leave the server with a dead socket."""
        if not self.socket:
            return
        self._records.trace("-- closed")
        self._reading.cancel()
        if unnoticed:
            self._tasks.spawn(self.socket.linger())
        else:
            self.socket.writer.close()
        self.socket = None
        self.radio.power_save = DEEP_POWER_SAVE
        if self.connected:
            self.connected = False
            self._receiver.on_closed()

    def send(self, **message: object) -> None:
        """Send a JSON message with the session's id."""
        self.send_json({"session_id": self.session_id, **message})

    def send_json(self, message: Json) -> None:
        """Send a JSON message as it is."""
        self.send_text(json.dumps(message, ensure_ascii=False, separators=(",", ":")))

    def send_text(self, text: str) -> None:
        """Send a text frame."""
        self._records.trace(f"-> {text}")
        self.send_frame(Opcode.TEXT, text.encode(errors="replace"))

    def send_audio(self, packet: bytes) -> None:
        """Send an Opus packet in the binary protocol that NVS names."""
        headers = {
            1: b"",
            2: struct.pack("!HHIII", 2, 0, 0, 0, len(packet)),
            3: struct.pack("!BBH", 0, 0, len(packet)),
        }
        header = headers[self._device.flash.protocol_version]
        self.send_frame(Opcode.BINARY, header + packet)

    def send_frame(self, opcode: Opcode, payload: bytes) -> None:
        """Send a frame, if there is a socket."""
        if self.socket:
            self.radio.transmit(self.socket.writer, encode_frame(opcode, payload))

    async def _candidates(self) -> list[str]:
        device, nvs = self._device, self._device.flash.addresses
        urls = [nvs["url"]]
        if not device.is_factory:
            if not nvs["url"] and device.mdns_interface:
                urls = await discover(
                    device.mdns_interface, device.timings.mdns_seconds
                )
            urls.append(nvs["fallback_url"])
        return [url for url in urls if url]

    async def _try(self, url: str) -> bool:
        flash, timings = self._device.flash, self._device.timings
        headers = self._device.identity
        headers["Protocol-Version"] = str(flash.protocol_version)
        if token := flash.addresses["token"]:
            headers["Authorization"] = token if " " in token else f"Bearer {token}"
        try:
            async with asyncio.timeout(timings.handshake_seconds):
                await self.radio.deliver(idle=False)
                self.socket = await WebSocket.open(url, headers)
        except OSError as error:
            if isinstance(error, RefusedError):
                self._records.last_refusal = error.status
            self._records.trace(f"-- could not connect: {error!r}")
            return False
        self._greeted.clear()
        self._send_hello()
        self._reading.start(self._read(self.socket))
        # A close does not cut this wait short, on the real robot either.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._greeted.wait(), timings.hello_seconds)
            return True
        if self.socket:
            self._records.fault("no valid hello arrived in time")
        self.close()
        return False

    def _send_hello(self) -> None:
        self.send_json(
            {
                "type": "hello",
                "version": self._device.flash.protocol_version,
                "features": {"mcp": True},
                "transport": "websocket",
                "audio_params": {
                    "format": "opus",
                    "sample_rate": microphone.SAMPLE_RATE,
                    "channels": 1,
                    "frame_duration": microphone.FRAME_MS,
                },
            }
        )

    async def _read(self, socket: WebSocket) -> None:
        while self.socket is socket:
            try:
                opcode, payload = await socket.receive()
            except OversizedError:
                self._records.crash("a message was too large for the robot's memory")
            await self.radio.deliver(idle=self._receiver.state is State.IDLE)
            match opcode:
                case Opcode.CLOSE:
                    self.close()
                case Opcode.PING if self._device.answers_pings:
                    self.send_frame(Opcode.PONG, payload)
                case Opcode.BINARY:
                    self.last_heard_at = time.monotonic()
                    header = AUDIO_HEADER_BYTES[self._device.flash.protocol_version]
                    self._receiver.on_audio(payload[header:])
                case Opcode.TEXT:
                    self.last_heard_at = time.monotonic()
                    self._on_text(payload.decode(errors="replace"))

    def _on_text(self, text: str) -> None:
        self._records.trace(f"<- {text}")
        message = None
        with suppress(ValueError, RecursionError):
            message = json.loads(text)
        if not isinstance(message, dict) or not isinstance(message.get("type"), str):
            self._records.fault("a message was not a JSON object with a type")
            return
        if message["type"] != "mcp":
            self._records.messages.append(message)
        if message["type"] == "hello":
            self._on_hello(message)
        else:
            self._receiver.on_message(message)

    def _on_hello(self, hello: Json) -> None:
        transport, session_id = hello.get("transport"), hello.get("session_id")
        session_id = session_id if isinstance(session_id, str) else ""
        if self._device.is_factory and not isinstance(transport, str):
            self._records.crash("the hello had no transport")
        if transport != "websocket":
            self._records.fault("the hello's transport was not websocket")
            return
        if not session_id and not self._device.is_factory:
            self._records.fault("the hello had no session_id")
            return
        if re.search(r'["\\\x00-\x1f]', session_id):
            self._records.fault("the session_id would break the firmware's JSON")
        match hello.get("audio_params"):
            case {"frame_duration": int(frame_ms)}:
                self._device.speaker.frame_ms = frame_ms
            case _:
                self._device.speaker.frame_ms = microphone.FRAME_MS
        self.session_id = session_id
        self._records.connections += not self.connected
        self.connected = True
        self._greeted.set()
