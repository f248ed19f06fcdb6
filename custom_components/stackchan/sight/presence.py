"""Whether someone is with the robot, judged by sight, touch and talk."""

import math
from typing import TYPE_CHECKING, override

from ..layer import Layer
from .lens import Frame
from .options import Options

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

# Nobody is called away until the camera has watched for this long without a break.
WATCH_SECONDS = 60.0
MAX_BREAK_SECONDS = 45.0


class Presence(Layer[bool | None]):
    """None when it cannot tell, and while a guest is there, to keep no history."""

    def __init__(self, robot: RobotCoordinator) -> None:
        super().__init__(robot, None)
        self.names: tuple[str, ...] = ()
        self._seen_at: dict[str, float] = {}
        self._watching_since = math.inf

    @override
    async def async_start(self) -> None:
        self.follow(self.robot.signals.talk, self.notice)
        self.follow(self.robot.signals.touch, lambda _touch: self.notice())
        self.follow(self.robot.signals.policy, self._reconsider)

    def notice(self) -> None:
        """Take note that someone is here now."""
        self.after(self._absence_seconds, self._lapse)
        self._conclude()

    def take(self, frame: Frame, *, covers_seat: bool) -> None:
        """Take a frame. An empty one counts only if a person would have been in it."""
        now = self.hass.loop.time()
        if covers_seat:
            self._watching_since = min(self._watching_since, now)
            self.after(MAX_BREAK_SECONDS, self._stop_watching)
        self._seen_at |= dict.fromkeys(frame.names, now)
        # A guest's visit must not show afterwards either.
        if frame.names if self.robot.body.policy.has_guest else frame.sighting.faces:
            self.notice()
        else:
            self._conclude()

    @property
    def _absence_seconds(self) -> float:
        return Options.of(self.robot.config_entry).absence_minutes * 60

    def _lapse(self) -> None:
        self._seen_at.clear()
        self._conclude()

    def _stop_watching(self) -> None:
        self._watching_since = math.inf
        self._conclude()

    def _reconsider(self) -> None:
        policy = self.robot.body.policy
        if not policy.may_photograph:
            self._seen_at.clear()
        if not (policy.may_photograph and policy.may_act_unprompted):
            self._watching_since = math.inf
        self._conclude()

    def _conclude(self) -> None:
        now = self.hass.loop.time()
        lately = now - self._absence_seconds
        self._seen_at = {name: at for name, at in self._seen_at.items() if at > lately}
        present, names = None, tuple(sorted(self._seen_at))
        if self.robot.body.policy.has_guest:
            names = ()
        elif self.is_due(self._lapse):
            present = True
        elif now - self._watching_since >= WATCH_SECONDS:
            present = False
        if (present, names) != (self.data, self.names):
            self.names = names
            self.async_set_updated_data(present)
