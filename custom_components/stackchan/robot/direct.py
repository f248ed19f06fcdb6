"""A robot on our own socket, whichever firmware it runs."""

import asyncio
from abc import abstractmethod
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import override

from yarl import URL

from .camera import DirectCamera
from .errors import RobotUnreachableError
from .events import Output, Summoned, Touched
from .link import Link
from .mcp import ToolSchemas
from .microphone import Recording
from .models import Feature, Profile
from .playback import Playback
from .protocol import (
    Aborted,
    Audio,
    ListenStarted,
    ListenStopped,
    Message,
    WakeWordHeard,
)
from .robot import Robot
from .transfers import Transfers

MICROPHONE_OPEN_SECONDS = 5.0


class DirectRobot(Robot):
    """Follows the robot's state, which it never reports."""

    camera: DirectCamera

    def __init__(
        self, link: Link, version: str, tools: ToolSchemas, origin: URL
    ) -> None:
        profile = Profile(self.firmware, version, self._features(tools))
        super().__init__(profile, link.mcp, tools, link.closed)
        self.camera = DirectCamera(link.mcp)
        self._link = link
        self._origin = origin
        self._playback = Playback(link.send_audio, self._catch_up)
        self._listening = asyncio.Event()
        self._speaking = False
        # A factory robot connects only because someone wants to talk.
        self._about_to_listen = self.needs_hang_up = not self.firmware.stays_connected
        self._wake_word: str | None = None
        link.deliver_to(self._handle)

    @property
    @override
    def listening(self) -> bool:
        return self._listening.is_set()

    @override
    async def prepare(self, transfers: Transfers) -> None:
        await self.camera.point_at(self._origin, transfers, self._cleanup)

    @override
    def close(self) -> None:
        super().close()
        self._link.close()

    @override
    async def listen(self, may_open: Callable[[], bool]) -> Recording:
        await self._await_own_listening()
        if not self._recording.unclaimed and not self.listening:
            await self._open_microphone(may_open)
            await self._microphone_opened()
        if not self._recording.unclaimed:
            self._recording.discard()
            self._recording = Recording(self._catch_up)
        self._recording.unclaimed = False
        return self._recording

    @override
    async def speak(self, frames: AsyncIterator[bytes]) -> None:
        # Starting to speak empties the queue, with the end of the last speech in it.
        await self._playback.finished()
        if self.camera.busy:  # The photo would hold up `tts start`.
            await self._catch_up()
        await self._await_own_listening()
        self._speaking = True
        self._listening.clear()
        self.discard_recording()
        self._link.send({"type": "tts", "state": "start"})
        try:
            await self._catch_up()  # Frames are dropped until the start takes effect.
            self._overwritten(Output.LEDS)
            await self._voice(frames)
        finally:
            self._speaking = False
            self._link.send({"type": "tts", "state": "stop"})
            self._speech_stopped()

    async def show_code(self, text: str, *, chime: bool) -> None:
        """Show a pairing code."""
        if chime:
            alert = {"status": "Pairing", "message": text, "emotion": "happy"}
            self._link.send({"type": "alert"} | alert)
        else:
            self._show_chat_text(text)

    @override
    async def show_caption(self, text: str, seconds: float) -> None:
        self._show_chat_text(text)

    @abstractmethod
    async def _open_microphone(self, may_open: Callable[[], bool]) -> None:
        """Ask the idle robot to listen, or raise RobotRefusedError."""

    @abstractmethod
    def _speech_stopped(self) -> None:
        """Follow what the firmware does on `tts stop`."""

    async def _voice(self, frames: AsyncIterator[bytes]) -> None:
        await self._playback.play(frames, on_frame=lambda _pcm, _plays_at: None)
        await self._playback.finished()

    def _features(self, tools: ToolSchemas) -> frozenset[Feature]:
        return self._features_of(tools) | {Feature.CAPTION, Feature.LIVE_MICROPHONE}

    @override
    def _is_summoned(self) -> bool:
        return self.listening or self._about_to_listen or super()._is_summoned()

    def _show_chat_text(self, text: str) -> None:
        self._link.send({"type": "tts", "state": "sentence_start", "text": text})

    async def _await_own_listening(self) -> None:
        """Let a microphone that is opening open, or it would overrule our next word."""
        if self._about_to_listen:
            with suppress(RobotUnreachableError):
                await self._microphone_opened()

    async def _microphone_opened(self) -> None:
        try:
            async with asyncio.timeout(MICROPHONE_OPEN_SECONDS):
                await self._listening.wait()
        except TimeoutError as error:
            self._about_to_listen = False
            raise RobotUnreachableError("the microphone did not open") from error

    def _handle(self, message: Message) -> None:
        match message:
            case Audio(packet):
                # Audio from before `listen start` is the wake word, and finds it ended.
                self._recording.add(packet)
            case WakeWordHeard(phrase):
                self._wake_word = phrase
            case Aborted():
                self._speaking = False
                self._about_to_listen = True
                self._listening.clear()
                self.discard_recording()
                self._emit(Summoned())
            case ListenStarted():
                self.needs_hang_up = True
                # A tap that crossed our `tts start` has been overruled by it.
                if not self._speaking:
                    self._listen_started()
            case ListenStopped():
                self._listening.clear()
                self._recording.end()
                self._overwritten(Output.LEDS, Output.CAPTION)
            case Touched():
                self._touched(message)

    def _listen_started(self) -> None:
        expected, self._about_to_listen = self._about_to_listen, False
        self.discard_recording()
        self._recording = Recording(self._catch_up, self._wake_word)
        self._wake_word = None
        self._listening.set()
        self._overwritten(Output.LEDS, Output.FACE)
        if not expected:
            self._emit(Summoned())
