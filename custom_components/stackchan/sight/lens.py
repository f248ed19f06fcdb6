"""The one way to the camera: every photo passes the policy here."""

import asyncio
import io
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, override

from PIL import Image, ImageStat

from ..brain.vision import Sighting, Who
from ..errors import failure, mistake
from ..layer import Layer
from ..robot import Feature, Pose, Robot, RobotError
from .aim import degrees_apart
from .brain import translated_errors, vision_client
from .options import Options

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

QUIET_WAIT_SECONDS = 10.0
POLL_SECONDS = 0.05
# Breathing stays within this. After more, nobody knows where the photo was taken from.
STEADY_DEGREES = 5
# Mean levels out of 255, far enough apart that dusk does not flicker between them.
DARK_LEVEL, LIT_LEVEL = 14, 24


class Cause(Enum):
    """Who wants a photo."""

    REFLEX = auto()
    USER = auto()


@dataclass(frozen=True, slots=True)
class Frame:
    """A photo and what is in it. `pose` is None if the head was turning."""

    jpeg: bytes = field(repr=False)
    pose: Pose | None
    sighting: Sighting
    # At night, or behind a lens cap, an empty picture proves nothing.
    is_dark: bool

    @property
    def verdicts(self) -> set[Who]:
        """What its faces were taken for."""
        return {face.who for face in self.sighting.faces}

    @property
    def names(self) -> list[str]:
        """The household members in it."""
        return [face.name for face in self.sighting.faces if face.name]

    @property
    def lacks_recogniser(self) -> bool:
        """Whether a face went unjudged since the recogniser is off or not ready."""
        return any(face.reason == "unavailable" for face in self.sighting.faces)


class Lens(Layer[None]):
    """Takes one photo at a time, and hands each to every layer."""

    def __init__(
        self, robot: RobotCoordinator, on_frame: Callable[[Frame], None]
    ) -> None:
        super().__init__(robot, None)
        self._on_frame = on_frame
        self._lock = asyncio.Lock()
        self._closings = 0
        self._is_dark = False

    @override
    async def async_start(self) -> None:
        self.follow(self.robot.signals.policy, self._reconsider)

    def _reconsider(self) -> None:
        """Doom the frames in flight if the camera has closed, however briefly."""
        self._closings += not self.robot.body.policy.may_photograph

    def check(self, cause: Cause) -> None:
        """Raise a translated error unless the policy allows a photo."""
        robot, policy = self.robot, self.robot.body.policy
        has_shutter = not robot.profile.firmware.stays_connected
        for forbidden, reason in (
            (Feature.CAMERA not in robot.profile.features, "no_camera"),
            (policy.privacy, "camera_private"),
            (not policy.may_photograph, "sight_off"),
            (has_shutter and not policy.may_sound, "shutter_forbidden"),
            (cause is Cause.REFLEX and not policy.may_act_unprompted, "sight_off"),
        ):
            if forbidden:
                raise mistake(reason, name=robot.display_name)

    async def look(self, cause: Cause) -> Frame:
        """Take a photo, find and name its faces, and tell every layer."""
        self.check(cause)
        client, closings = vision_client(self.hass), self._closings
        expression = Options.of(self.robot.config_entry).expression
        jpeg, pose = await self.photograph(cause)
        with translated_errors():
            sighting = await client.faces(jpeg, expression=expression)
        self._is_dark = not sighting.faces and (
            await self.hass.async_add_executor_job(_brightness, jpeg)
            < (LIT_LEVEL if self._is_dark else DARK_LEVEL)
        )
        self._check_still_open(closings)
        frame = Frame(jpeg, pose, sighting, self._is_dark)
        self._on_frame(frame)
        return frame

    async def photograph(self, cause: Cause) -> tuple[bytes, Pose | None]:
        """Return a JPEG that nothing has looked at, and the pose that it is from."""
        self.check(cause)
        link, closings = await self.robot.async_connected_robot(), self._closings
        try:
            async with self._lock:
                if cause is Cause.USER:
                    await self._await_quiet(link, cause)
                before = await self._read_pose(link)
                self.check(cause)
                if self._would_stall(link, cause):
                    raise failure("camera_busy", name=self.robot.display_name)
                jpeg = await link.camera.take_photo()
                after = await self._read_pose(link)
        except RobotError as error:
            if not link.closed.is_set():
                self.robot.sight.status.note_photo(taken=False)
            raise failure("camera_failed", name=self.robot.display_name) from error
        self.robot.sight.status.note_photo(taken=True)
        self._check_still_open(closings)
        return jpeg, before if degrees_apart(before, after) <= STEADY_DEGREES else None

    def _would_stall(self, link: Robot, cause: Cause) -> bool:
        """Whether the robot needs its main loop, which a photo blocks."""
        conversation = self.robot.conversation
        if cause is Cause.USER and conversation.answering:
            # Factory firmware never stops listening, but the request is over.
            listening = link.listening and link.firmware.stays_connected
            return listening or self.robot.body.speaker.playing
        return conversation.busy or link.listening

    async def _await_quiet(self, link: Robot, cause: Cause) -> None:
        for _ in range(round(QUIET_WAIT_SECONDS / POLL_SECONDS)):
            if link.closed.is_set() or not self._would_stall(link, cause):
                return
            await asyncio.sleep(POLL_SECONDS)

    async def _read_pose(self, link: Robot) -> Pose:
        # Only a robot that stays connected is ever steered by its photos.
        steered = (
            link.firmware.stays_connected and Feature.HEAD in link.profile.features
        )
        measured = await link.camera.read_pose() if steered else None
        return measured or self.robot.body.head.wanted()[0].pose

    def _check_still_open(self, closings: int) -> None:
        if closings != self._closings:
            raise failure("camera_closed", name=self.robot.display_name)


def _brightness(jpeg: bytes) -> float:
    try:
        with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as picture:
            picture.draft("L", (1, 1))
            return ImageStat.Stat(picture.convert("L")).mean[0]
    except OSError, Image.DecompressionBombError:
        return 0
