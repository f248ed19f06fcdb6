"""Guest mode: the robot's audience, from the camera and from the user's say-so."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, override

from ..body import Audience
from ..brain.vision import Who
from ..layer import Layer
from ..robot import Pose
from .aim import IN_VIEW_DEGREES, Offset, degrees_apart
from .company import GONE_SECONDS_WITH_HOUSEHOLD, Company
from .lens import STEADY_DEGREES, Frame
from .notebook import Notebook
from .status import Status, StatusKeeper

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

# With no clear view, as on factory firmware, nothing else would ever end it.
MAX_HOLD_SECONDS = 1800.0
# A face with no verdict may also be a picture on the shelf.
MAX_DOUBT_SECONDS = 7200.0
LAST_LOOK_SECONDS = GONE_SECONDS_WITH_HOUSEHOLD * 0.6
# Music, or a recogniser that is loading, leaves the room unjudged.
MAX_UNJUDGED_SECONDS = 300.0


@dataclass(frozen=True, slots=True)
class Whereabouts:
    """The pose that a stranger was seen from, and the one that would face them."""

    seen_from: Pose
    facing: Pose

    def shows_in(self, frame: Frame) -> bool:
        """Whether they would be in a frame, had they stayed."""
        return frame.pose is not None and (
            degrees_apart(frame.pose, self.seen_from) <= STEADY_DEGREES
            or degrees_apart(frame.pose, self.facing) <= IN_VIEW_DEGREES
        )


class Guests(Layer[Audience]):
    """Holds the audience, across restarts too."""

    def __init__(
        self, robot: RobotCoordinator, notebook: Notebook, status: StatusKeeper
    ) -> None:
        super().__init__(robot, Audience.UNKNOWN)
        self._notebook = notebook
        self._status = status
        self._company = Company()
        self._frame_at = self._stranger_at = self.hass.loop.time()
        self._whereabouts: Whereabouts | None = None

    @property
    def forced(self) -> bool:
        """Whether the user says that there is a guest."""
        return self._notebook.notes.guest_forced

    @override
    async def async_start(self) -> None:
        await self._notebook.async_load()
        if self._notebook.notes.guest_seen:
            self._company = Company(guest=True)
            self.after(MAX_HOLD_SECONDS, self._forget)
        self.on_stop(self._status.async_add_listener(self._conclude))
        self._conclude()

    @override
    async def async_stop(self) -> None:
        await super().async_stop()
        await self._notebook.async_flush()

    async def async_force(self, *, forced: bool) -> None:
        """Take the user's word. Taking it back also overrules what the camera saw."""
        if self.forced and not forced:
            self._company = Company()
        self._notebook.note(guest_forced=forced)
        self._conclude()
        self.async_update_listeners()
        await self._notebook.async_flush()

    def take(self, frame: Frame) -> None:
        """Judge a frame."""
        now, before = self.hass.loop.time(), self._frame_at
        self._frame_at = now
        if not frame.lacks_recogniser:
            self.after(MAX_UNJUDGED_SECONDS, self._conclude)
        if strangers := self._poses_facing(frame, Who.STRANGER):
            self._stranger_at = now
            self._whereabouts = Whereabouts(self._pose_of(frame), strangers[0])
            self._hold()
        elif now - self._stranger_at < MAX_DOUBT_SECONDS and self._may_show_guest(
            frame
        ):
            self._hold()
        elif (where := self._place_to_check) and where.shows_in(frame):
            self._whereabouts = None
        self._company.see(frame.verdicts, now - before, may_open=not self._whereabouts)
        self._conclude()

    @property
    def last_look(self) -> Pose | None:
        """Where to look for the guest now, before taking them to be gone."""
        return where.facing if (where := self._place_to_check) else None

    @property
    def _place_to_check(self) -> Whereabouts | None:
        due = self._company.clear_seconds >= LAST_LOOK_SECONDS
        return self._whereabouts if self._company.guest and due else None

    def _hold(self) -> None:
        self._company.clear_seconds = 0
        self.after(MAX_HOLD_SECONDS, self._forget)

    def _may_show_guest(self, frame: Frame) -> bool:
        """Whether a face with no verdict is beside a member, or where the guest was."""
        unsure, where = self._poses_facing(frame, Who.UNSURE), self.last_look
        return any(
            frame.names or (where and degrees_apart(each, where) <= IN_VIEW_DEGREES)
            for each in unsure
        )

    def _poses_facing(self, frame: Frame, who: Who) -> list[Pose]:
        calibration, sighting = self._notebook.notes.calibration, frame.sighting
        return [
            calibration.aim(self._pose_of(frame), Offset.of(face, sighting))
            for face in sighting.faces
            if face.who is who
        ]

    def _pose_of(self, frame: Frame) -> Pose:
        # While the head turns, its resting pose is the best guess.
        return frame.pose or self.robot.body.pose

    def _forget(self) -> None:
        self._company = Company()
        self._conclude()

    def _conclude(self) -> None:
        if not self.robot.body.policy.sight:
            self._company = Company()
        if self._company.only_strangers:
            audience = Audience.ONLY_STRANGERS
        elif self._company.guest or self.forced:
            audience = Audience.GUEST
        elif self._status.data is Status.READY and self.is_due(self._conclude):
            audience = Audience.HOUSEHOLD
        else:
            audience = Audience.UNKNOWN
        self._notebook.note(guest_seen=self._company.guest)
        self.robot.set_audience(audience)
        self.publish(self.robot.body.policy.audience)
