"""One interface over both firmwares, for as long as one connection lasts."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import ClassVar

from yarl import URL

from .camera import Camera
from .errors import RobotRefusedError, RobotUnreachableError
from .events import Output, Overwritten, RobotEvent, Summoned, Touched
from .link import Link
from .mcp import ToolSchemas
from .microphone import Recording
from .models import Face, Feature, Firmware, Pose, Profile, Ring, Status
from .playback import Playback
from .protocol import (
    Aborted,
    Audio,
    ListenStarted,
    ListenStopped,
    Message,
    WakeWordHeard,
)
from .transfers import Transfers

STATUS_TOOL = "self.get_device_status"
HEAD_TOOL = "self.robot.set_head_angles"
VOLUME_TOOL = "self.audio_speaker.set_volume"
BRIGHTNESS_TOOL = "self.screen.set_brightness"
COMMON_FEATURE_TOOLS: dict[Feature, str | None] = {
    Feature.BRIGHTNESS: BRIGHTNESS_TOOL,
    Feature.CAMERA: "self.camera.take_photo",
    Feature.HEAD: HEAD_TOOL,
    Feature.STATUS: STATUS_TOOL,
    Feature.VOLUME: VOLUME_TOOL,
}
MICROPHONE_OPEN_SECONDS = 5.0
MAX_STALL_SECONDS = 15.0


class Robot(ABC):
    """Follows the robot's state, which it never reports, and knows each quirk."""

    firmware: ClassVar[Firmware]
    # The tool that proves each feature, or None where the firmware always has it.
    _feature_tools: ClassVar[Mapping[Feature, str | None]]

    def __init__(
        self, link: Link, version: str, tools: ToolSchemas, origin: URL
    ) -> None:
        self.profile = Profile(self.firmware, version, self._features(tools))
        self.closed = link.closed
        self.camera = Camera(link.mcp)
        self._link = link
        self._tools = tools
        self._origin = origin
        self._playback = Playback(link.send_audio, self._catch_up)
        self._listener: Callable[[RobotEvent], None] | None = None
        self._cleanup = ExitStack()
        self._listening = asyncio.Event()
        self._speaking = False
        # A factory robot connects only because someone wants to talk.
        self._about_to_listen = self.needs_hang_up = not self.firmware.stays_connected
        self._wake_word: str | None = None
        self._recording = Recording(self._catch_up)
        self._recording.discard()
        link.deliver_to(self._handle)

    @property
    def listening(self) -> bool:
        """Whether the robot's microphone is open."""
        return self._listening.is_set()

    @property
    def avatar_hides_captions(self) -> bool:
        """Whether a caption shows only while the face is lifted."""
        return False

    @contextmanager
    def driven_by(self, listener: Callable[[RobotEvent], None]) -> Iterator[None]:
        """Report events to the listener, and close the connection on leaving."""
        self._listener = listener
        with self._cleanup:
            self._cleanup.callback(self.close)
            if self.listening or self._about_to_listen or self._recording.unclaimed:
                listener(Summoned())
            yield

    async def prepare(self, transfers: Transfers) -> None:
        """Set what the robot forgets between connections."""
        await self.camera.point_at(self._origin, transfers, self._cleanup)

    def close(self) -> None:
        """Close the connection, which returns the robot to idle."""
        self._listener = None
        self.discard_recording()
        self._link.close()

    async def listen(self, may_open: Callable[[], bool]) -> Recording:
        """Return what is heard. A shut microphone is opened only if that is allowed."""
        await self._await_own_listening()
        if not self._recording.unclaimed and not self.listening:
            await self._open_microphone(may_open)
            await self._microphone_opened()
        if not self._recording.unclaimed:
            self._recording.discard()
            self._recording = Recording(self._catch_up)
        self._recording.unclaimed = False
        return self._recording

    def discard_recording(self) -> None:
        """Drop what the microphone has heard, and what it hears until `listen`."""
        self._recording.discard()

    async def stop_listening(self) -> None:
        """Close the microphone, or where that is impossible, ignore it."""
        self.discard_recording()

    async def speak(self, frames: AsyncIterator[bytes]) -> None:
        """Play 60 ms frames of 24 kHz PCM, and return when the last has been heard."""
        # Starting to speak empties the queue, with the end of the last speech in it.
        await self._playback.finished()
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

    async def show_caption(self, text: str, seconds: float) -> None:  # noqa: ARG002
        """Show text for about that long. An empty text takes it away."""
        self._show_chat_text(text)

    async def read_status(self) -> Status:
        """Ask for the battery, signal, volume and brightness."""
        return Status.from_report(await self._link.mcp.call(STATUS_TOOL))

    async def set_volume(self, percent: int) -> None:
        """Set the volume. Every call writes to flash."""
        await self._link.mcp.call(VOLUME_TOOL, {"volume": percent})

    async def set_brightness(self, percent: int) -> None:
        """Set the backlight. Every call writes to flash."""
        await self._link.mcp.call(BRIGHTNESS_TOOL, {"brightness": percent})

    @abstractmethod
    async def show_face(self, face: Face | None) -> None:
        """Show an expression, or lift the avatar off the firmware's own screen."""

    @abstractmethod
    async def move_head(self, pose: Pose, degrees_per_second: int) -> None:
        """Start a movement; it ends after this returns."""

    @abstractmethod
    async def set_leds(self, ring: Ring) -> None:
        """Light the ring, as nearly as the firmware can."""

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
        return frozenset(
            feature
            for feature, tool in self._feature_tools.items()
            if tool is None or tool in tools
        )

    def _show_chat_text(self, text: str) -> None:
        self._link.send({"type": "tts", "state": "sentence_start", "text": text})

    async def _catch_up(self) -> None:
        """Wait until the robot's main loop has dealt with all that we sent."""
        with suppress(RobotRefusedError):
            await self._link.mcp.call(STATUS_TOOL, timeout=MAX_STALL_SECONDS)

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

    def _emit(self, event: RobotEvent) -> None:
        if self._listener is not None:
            self._listener(event)

    def _overwritten(self, *outputs: Output) -> None:
        self._emit(Overwritten(outputs))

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
                self._emit(message)

    def _listen_started(self) -> None:
        expected, self._about_to_listen = self._about_to_listen, False
        self.discard_recording()
        self._recording = Recording(self._catch_up, self._wake_word)
        self._wake_word = None
        self._listening.set()
        self._overwritten(Output.LEDS, Output.FACE)
        if not expected:
            self._emit(Summoned())
