"""One interface over every kind of robot, for as long as one connection lasts."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Container, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import ClassVar

from .camera import PHOTO_TOOL, Camera
from .errors import RobotRefusedError
from .events import Output, Overwritten, RobotEvent, Summoned, Touched
from .mcp import ToolCaller
from .microphone import Recording
from .models import Face, Feature, Firmware, Pose, Profile, Ring, Status
from .transfers import Transfers

STATUS_TOOL = "self.get_device_status"
HEAD_TOOL = "self.robot.set_head_angles"
VOLUME_TOOL = "self.audio_speaker.set_volume"
BRIGHTNESS_TOOL = "self.screen.set_brightness"
COMMON_FEATURE_TOOLS: dict[Feature, str | None] = {
    Feature.BRIGHTNESS: BRIGHTNESS_TOOL,
    Feature.CAMERA: PHOTO_TOOL,
    Feature.HEAD: HEAD_TOOL,
    Feature.STATUS: STATUS_TOOL,
    Feature.VOLUME: VOLUME_TOOL,
}
MAX_STALL_SECONDS = 15.0


class Robot(ABC):
    """What a robot does for us. Each kind knows its own quirks."""

    camera: Camera
    firmware: ClassVar[Firmware]
    # The tool that proves each feature, or None where the firmware always has it.
    _feature_tools: ClassVar[Mapping[Feature, str | None]]

    def __init__(
        self,
        profile: Profile,
        mcp: ToolCaller,
        tools: Container[str],
        closed: asyncio.Event,
    ) -> None:
        self.profile = profile
        self.closed = closed
        self.needs_hang_up = False
        self._mcp = mcp
        self._tools = tools
        self._listener: Callable[[RobotEvent], None] | None = None
        self._cleanup = ExitStack()
        self._recording = Recording(self._catch_up)
        self._recording.discard()

    @property
    def listening(self) -> bool:
        """Whether the robot's microphone is known to be open."""
        return False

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
            if self._is_summoned():
                listener(Summoned())
            yield

    async def prepare(self, transfers: Transfers) -> None:  # noqa: B027 - most need to
        """Set what the robot forgets between connections."""

    def close(self) -> None:
        """Close the connection."""
        self._listener = None
        self.discard_recording()
        self.closed.set()

    @abstractmethod
    async def listen(self, may_open: Callable[[], bool]) -> Recording:
        """Return what is heard. A shut microphone is opened only if that is allowed."""

    def discard_recording(self) -> None:
        """Drop what the microphone has heard, and what it hears until `listen`."""
        self._recording.discard()

    async def stop_listening(self) -> None:
        """Close the microphone, or where that is impossible, ignore it."""
        self.discard_recording()

    @abstractmethod
    async def speak(self, frames: AsyncIterator[bytes]) -> None:
        """Play 60 ms frames of 24 kHz PCM, and return when the last has been heard."""

    async def show_caption(self, text: str, seconds: float) -> None:  # noqa: B027
        """Show text for about that long, if it can. An empty text takes it away."""

    async def set_blinking(self, *, enabled: bool) -> None:  # noqa: B027
        """Start or stop blinking, unless the firmware decides that."""

    async def read_status(self) -> Status:
        """Ask for the battery, signal, volume and brightness."""
        return Status.from_report(await self._mcp.call(STATUS_TOOL))

    async def set_volume(self, percent: int) -> None:
        """Set the volume. Every call writes to flash."""
        await self._mcp.call(VOLUME_TOOL, {"volume": percent})

    async def set_brightness(self, percent: int) -> None:
        """Set the backlight. Every call writes to flash."""
        await self._mcp.call(BRIGHTNESS_TOOL, {"brightness": percent})

    @abstractmethod
    async def show_face(self, face: Face | None) -> None:
        """Show an expression, or lift the avatar off the firmware's own screen."""

    @abstractmethod
    async def move_head(self, pose: Pose, degrees_per_second: int) -> None:
        """Start a movement; it ends after this returns."""

    @abstractmethod
    async def set_leds(self, ring: Ring) -> None:
        """Light the ring, as nearly as the firmware can."""

    @classmethod
    def _features_of(cls, tools: Container[str]) -> frozenset[Feature]:
        return frozenset(
            feature
            for feature, tool in cls._feature_tools.items()
            if tool is None or tool in tools
        )

    def _is_summoned(self) -> bool:
        return self._recording.unclaimed

    async def _catch_up(self) -> None:
        """Wait until the robot's main loop has dealt with all that we sent."""
        with suppress(RobotRefusedError):
            await self._mcp.call(STATUS_TOOL, timeout=MAX_STALL_SECONDS)

    def _touched(self, touch: Touched) -> None:
        self._emit(touch)

    def _emit(self, event: RobotEvent) -> None:
        if self._listener is not None:
            self._listener(event)

    def _overwritten(self, *outputs: Output) -> None:
        self._emit(Overwritten(outputs))
