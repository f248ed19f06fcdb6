"""When the head may move by itself, and how often."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..robot import Feature
from ..settings import MotionLevel
from .reflex import Reflex
from .sleep import Wakefulness

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

MOVES_PER_HOUR = {MotionLevel.OFF: 0, MotionLevel.CALM: 300, MotionLevel.LIVELY: 900}
# This share of an hour's moves can be saved up, and the rest comes evenly.
SAVINGS = 0.2


class Motion(Reflex[None]):
    """The budget of moves that nobody asked for."""

    def __init__(self, robot: RobotCoordinator) -> None:
        super().__init__(robot, None)
        self._pauses = 0
        self._owed = 0.0
        self._counted_at = self.hass.loop.time()

    @property
    def may_react(self) -> bool:
        """Whether the head may answer a touch or a shaking."""
        return (
            Feature.HEAD in self.robot.profile.features
            and self.robot.data.settings.motion is not MotionLevel.OFF
            and self.body.policy.may_act_unprompted
        )

    @property
    def servos_may_run(self) -> bool:
        """Whether the head may move with no cause from outside."""
        reflexes = self.reflexes
        return self.may_react and not (reflexes.sleep.is_night or reflexes.shaking.data)

    @property
    def allowed(self) -> bool:
        """Whether the robot may breathe and look about."""
        return self.servos_may_run and self.reflexes.sleep.data is Wakefulness.AWAKE

    @property
    def room_is_empty(self) -> bool:
        """Whether the camera has seen that nobody is there to watch."""
        return self.robot.sight.presence.data is False

    @property
    def is_paused(self) -> bool:
        """Whether someone needs the head to keep still."""
        return self._pauses > 0

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Keep the reflexes from moving the head while the block runs."""
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1

    def spend(self, *, leaving: int = 0) -> bool:
        """Take a move from the budget, if that leaves so many for other uses."""
        hourly = MOVES_PER_HOUR[self.robot.data.settings.motion]
        now = self.hass.loop.time()
        earned = (now - self._counted_at) / 3600 * hourly * (1 - SAVINGS)
        self._owed = max(0, min(self._owed - earned, hourly * SAVINGS))
        self._counted_at = now
        if self._owed + 1 + leaving > hourly * SAVINGS:
            return False
        self._owed += 1
        return True
