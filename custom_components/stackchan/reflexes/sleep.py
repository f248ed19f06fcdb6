"""Growing drowsy, falling asleep and being startled awake."""

from enum import Enum, auto
from typing import override

from ..body import Move, Priority
from ..robot import PITCH_RANGE, Face, Pose
from .reflex import Reflex

DROWSY_SHARE = 1 / 9
SINKING_SPEED = 15
# With sight on, the camera must still show who is there.
WATCHFUL_SINKING_DEGREES = 12
STARTLE_SECONDS = 1.2
# No tool shuts the eyes, but a happy face has them shut.
SLEEPING_FACE = Face.HAPPY


class Wakefulness(Enum):
    """How near the robot is to sleep."""

    AWAKE = auto()
    DROWSY = auto()
    ASLEEP = auto()


class Sleep(Reflex[Wakefulness]):
    """Follows how long it is since anyone, or anything, wanted the robot."""

    _stirred_at = 0.0

    @property
    def asleep(self) -> bool:
        """Whether it is fast asleep."""
        return self.data is Wakefulness.ASLEEP

    @property
    def is_night(self) -> bool:
        """Whether these are the quiet hours."""
        return self.reflexes.day.data.is_night

    @override
    async def async_start(self) -> None:
        self._stirred_at = self.hass.loop.time()
        self.body.on_stir = self.wake
        self.follow(self.robot.signals.talk, self._called)

    @override
    async def async_stop(self) -> None:
        self.body.on_stir = lambda: None
        await super().async_stop()

    def wake(self) -> None:
        """Wake up, or stay awake, without a start."""
        self._stirred_at = self.hass.loop.time()
        self._become(Wakefulness.AWAKE)
        self.reconsider()

    @override
    def reconsider(self) -> None:
        self.cancel(self.reconsider)
        seconds = self.robot.data.settings.sleep_minutes * 60.0
        if not seconds or not self.robot.profile.firmware.stays_connected:
            self._become(Wakefulness.AWAKE)
        elif not self.asleep:
            seconds *= self.tuning.night_sleep_factor if self.is_night else 1
            left = self._stirred_at + seconds - self.hass.loop.time()
            if left <= 0:
                self._become(Wakefulness.ASLEEP)
            elif left <= seconds * DROWSY_SHARE:
                self.after(left, self.reconsider)
                self._become(Wakefulness.DROWSY)
            else:
                self.after(left - seconds * DROWSY_SHARE, self.reconsider)
                self._become(Wakefulness.AWAKE)
        self._show()

    def _called(self) -> None:
        if self.asleep and self.body.policy.may_act_unprompted:
            self.body.express(Face.SURPRISED, STARTLE_SECONDS, fades=False)
        self.wake()

    def _become(self, state: Wakefulness) -> None:
        if state is self.data:
            return
        motion = self.reflexes.motion
        if state is Wakefulness.AWAKE:
            self.body.head.release("sleep")
        elif motion.servos_may_run and not (self.body.is_aimed or motion.room_is_empty):
            pose, lowest = self.body.pose, PITCH_RANGE[0]
            if self.body.policy.may_photograph:
                lowest = max(lowest, pose.pitch - WATCHFUL_SINKING_DEGREES)
            pitch = lowest if state is Wakefulness.ASLEEP else (pose.pitch + lowest) / 2
            sink = Move(Pose.nearest(pose.yaw, pitch), SINKING_SPEED)
            self.body.head.hold("sleep", Priority.BACKGROUND, sink)
        self.publish(state)

    def _show(self) -> None:
        if self.asleep and self.body.policy.may_act_unprompted:
            self.body.face.hold("sleep", Priority.BACKGROUND, SLEEPING_FACE)
            self.body.blinking.hold("sleep", Priority.BACKGROUND, value=False)
        else:
            self.body.face.release("sleep")
            self.body.blinking.release("sleep")
