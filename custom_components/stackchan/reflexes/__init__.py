"""Small state machines that make the body alive without a model."""

from typing import TYPE_CHECKING, Any, override

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant

from ..body import Priority
from ..layer import Layer
from ..robot import Face
from .alarm import Alarm
from .breathing import Breathing
from .day import Day
from .festive import Festive
from .jobs import Jobs
from .morning import Morning
from .motion import Motion
from .reflex import Reflex
from .reminders import Reminders
from .ring import RingReflex
from .shaking import Shaking
from .sleep import Sleep, Wakefulness
from .timers import Timers
from .touch import TouchReflex
from .tuning import Tuning

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator


class Reflexes(Layer[None]):
    """One robot's reflexes. When one changes its state, all look again."""

    def __init__(self, robot: RobotCoordinator) -> None:
        super().__init__(robot, None)
        self.tuning = Tuning.from_options(robot.config_entry.options)
        self.liveliness = 1.0
        self._resting_face: Face | None = None
        self.day = Day(robot)
        self.sleep = Sleep(robot, Wakefulness.AWAKE)
        self.motion = Motion(robot)
        self.shaking = Shaking(robot)
        self.festive = Festive(robot, None)
        self.jobs = Jobs(robot)
        self.timers = Timers(robot)
        self.alarm = Alarm(robot, state=False)
        self.morning = Morning(robot, None)
        self.touch = TouchReflex(robot, None)
        self._reflexes: list[Reflex[Any]] = [
            self.day,
            self.sleep,
            self.motion,
            self.shaking,
            self.festive,
            self.jobs,
            self.timers,
            self.alarm,
            self.morning,
            self.touch,
            Breathing(robot, None),
            Reminders(robot, None),
            RingReflex(robot, None),
        ]
        self.layers: list[Layer[Any]] = [*self._reflexes, self]

    @override
    async def async_start(self) -> None:
        for reflex in self._reflexes:
            self.on_stop(reflex.async_add_listener(self.reconsider))
        self.follow(self.robot.signals.policy, self.reconsider)
        self.on_stop(self.robot.async_add_listener(self.reconsider))
        self.on_stop(self.robot.config_entry.add_update_listener(self._async_retune))
        self.reconsider()

    def set_temper(self, face: Face | None, liveliness: float) -> None:
        """Let a mood colour the resting face, and the pace of idle motion."""
        self.liveliness, self._resting_face = liveliness, face
        self.reconsider()

    def reconsider(self) -> None:
        """Have every reflex look at the world again."""
        body = self.robot.body
        body.decay = self.tuning.decay
        shows_mood = body.policy.may_act_unprompted and not body.policy.is_plain_toy
        if self._resting_face is not None and shows_mood:
            body.face.hold("mood", Priority.RESTING, self._resting_face)
        else:
            body.face.release("mood")
        for reflex in self._reflexes:
            reflex.reconsider()

    async def _async_retune(self, _hass: HomeAssistant, entry: ConfigEntry) -> None:
        self.tuning = Tuning.from_options(entry.options)
        self.reconsider()
