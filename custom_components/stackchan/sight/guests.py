"""Guest mode: the robot's audience, from the camera and from the user's say-so."""

from typing import TYPE_CHECKING, override

from ..body import Audience
from ..brain.vision import Who
from ..layer import Layer
from ..robot import Pose
from .aim import Offset
from .company import GONE_SECONDS_WITH_HOUSEHOLD, Company
from .lens import Frame
from .notebook import Notebook
from .status import Status, StatusKeeper

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

# With no clear view, as on factory firmware, nothing else would ever end it.
MAX_HOLD_SECONDS = 1800.0
LAST_LOOK_SECONDS = GONE_SECONDS_WITH_HOUSEHOLD * 0.6


class Guests(Layer[Audience]):
    """Holds the audience, across restarts too."""

    def __init__(
        self, robot: RobotCoordinator, notebook: Notebook, status: StatusKeeper
    ) -> None:
        super().__init__(robot, Audience.UNKNOWN)
        self._notebook = notebook
        self._status = status
        self._company = Company()
        self._frame_at = 0.0
        self._whereabouts: Pose | None = None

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
        self._company.see(frame.verdicts, now - before)
        for face in frame.sighting.faces:
            if face.who is Who.STRANGER:
                self.after(MAX_HOLD_SECONDS, self._forget)
                self._whereabouts = frame.pose and self._notebook.notes.calibration.aim(
                    frame.pose, Offset.of(face, frame.sighting)
                )
        self._conclude()

    def pop_last_look(self) -> Pose | None:
        """Return, once, where to look for the guest before taking them to be gone."""
        if not self._company.guest or self._company.clear_seconds < LAST_LOOK_SECONDS:
            return None
        whereabouts, self._whereabouts = self._whereabouts, None
        return whereabouts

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
        elif self._status.data is Status.READY:
            audience = Audience.HOUSEHOLD
        else:
            audience = Audience.UNKNOWN
        self._notebook.note(guest_seen=self._company.guest)
        self.robot.set_audience(audience)
        self.publish(self.robot.body.policy.audience)
