"""The stackchan-mcp firmware: always connected, with an avatar and a head sensor."""

import asyncio
import time
from functools import partial
from typing import override

from ..hardware.device import Device
from ..hardware.head import Head
from ..hardware.leds import DARK
from ..model import Json, State
from ..tasks import Slot
from ..tools.common import CommonTools
from ..tools.stackchan_mcp import board_tools
from .avatar import LIFTED, Avatar
from .avatar_fetch import fetch_avatar_set
from .core import Core
from .touch import Touch

WAKE_WORD = "你好小智"
DIM_GREEN = (0, 32, 0)


class McpFirmware(Core):
    """Goes idle after speech, and lets the server open its microphone."""

    def __init__(self, device: Device) -> None:
        super().__init__(device, Head(0, 45))
        self.avatar = Avatar(self.screen, self.tasks)
        self._touch = Touch(self, self.avatar)
        self._listen_limit = Slot(self.tasks)
        self._lost = asyncio.Event()
        self._channel_opened = False
        self._detector_running = True
        self.mcp.add(CommonTools(self, self.avatar).tools())
        self.mcp.add(board_tools(self, self.avatar, self._touch))

    @property
    @override
    def face(self) -> str:
        return self.avatar.face if self.screen.covered else LIFTED

    @override
    def on_touch(self, duration_ms: int) -> None:
        self._touch.released(duration_ms)

    @override
    def on_closed(self) -> None:
        super().on_closed()
        self._channel_opened = False
        self._lost.set()
        self.loop.post(self.avatar.stop_talking)

    @override
    def on_message(self, message: Json) -> None:
        kind = message["type"]
        ours = message.get("session_id") == self.link.session_id
        if kind in {"tts", "listen"} and not ours:
            self.records.fault(f"a {kind} message was dropped for its session_id")
            return
        match message:
            case {"type": "listen", "state": "start"}:
                self.loop.post(self._on_listen_start)
            case {"type": "listen", "state": "stop"}:
                self.loop.post(self._stop_listening)
            case {"type": "stt", "text": str(text)}:
                self.loop.post(partial(self.screen.write, text, "heard"))
            case {"type": "avatar_set_fetch"}:
                self.tasks.spawn(self._fetch(message))
            case _:
                super().on_message(message)

    @override
    async def _started(self, ota_reply: Json | None) -> None:
        delay = self.timings.reconnect_seconds
        while True:
            self._lost.clear()
            if self.link.connected or (
                self.state is State.IDLE and await self.link.connect()
            ):
                await self._lost.wait()
                delay = self.timings.reconnect_seconds
            await asyncio.sleep(delay)
            delay = min(delay * 2, self.timings.reconnect_max_seconds)

    @override
    async def _on_tap(self) -> None:
        if self.state is State.LISTENING:
            self._end_listening_locally()
        elif await self._reach_server():
            self.leds.fill(DIM_GREEN)
            self.referee.person_acted()
            await self._listen_now(fault=None)

    @override
    async def _on_wake_word(self, pcm: bytes) -> None:
        if self.state is State.SPEAKING:
            await self._interrupt_by_wake_word()
        elif self.state is not State.IDLE:
            return
        elif self._channel_is_open() or not self._detector_running:
            # The firmware's defect: ending a listen does not close the channel.
            self._detector_running = False
            self.records.fault("the wake word was lost: the audio channel stayed open")
        elif await self._reach_server():
            self._report_wake_word(pcm, WAKE_WORD)
            self.referee.person_acted()
            await self._listen("auto", pop=True)

    @override
    async def _on_tts_stop(self) -> None:
        self.avatar.stop_talking()
        if self.state is State.SPEAKING:
            self._enter(State.IDLE)

    @override
    def _entered(self, state: State) -> None:
        self._detector_running = True
        self._listen_limit.cancel()
        if state is State.SPEAKING:
            self.avatar.start_talking()
        elif state is State.LISTENING:
            self._channel_opened = self.link.connected
            self._listen_limit.after(
                self.timings.listen_limit_seconds,
                partial(self.loop.post, self._end_listening_locally),
            )

    def _channel_is_open(self) -> bool:
        silence = time.monotonic() - self.link.last_heard_at
        return self._channel_opened and silence < self.timings.channel_seconds

    async def _on_listen_start(self) -> None:
        if self.state in {State.IDLE, State.SPEAKING} and self.link.connected:
            await self._listen_now(fault="listen start cut off the last words")

    async def _listen_now(self, fault: str | None) -> None:
        if self.state is State.SPEAKING:
            self._abort()
        await self._listen("manual", pop=True, fault=fault)

    def _stop_listening(self) -> None:
        if self.state is State.LISTENING:
            self.link.send(type="listen", state="stop")
            self._enter(State.IDLE)

    def _end_listening_locally(self) -> None:
        self.leds.fill(DARK)
        self._stop_listening()

    async def _fetch(self, request: Json) -> None:
        self.link.send_json(await fetch_avatar_set(self.device, self.avatar, request))
