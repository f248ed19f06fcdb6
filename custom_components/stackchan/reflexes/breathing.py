"""A small sway around the resting pose."""

import math
import random
from typing import override

from ..body import Move, Priority
from ..robot import Pose, Robot
from .reflex import Reflex

SWAY_SPEED = 15
# Following a person matters more than breathing.
MOVES_LEFT_FOR_LOOKING = 20


class Breathing(Reflex[None]):
    """Yields to any other motion, and rests for a while after it."""

    _moved_at = -math.inf
    _side = 1

    @override
    async def async_start(self) -> None:
        self.on_stop(self.body.head.watch(self._head_moved))
        self.follow(self.robot.signals.touch, lambda _touch: self._rest())

    @override
    async def keep(self, link: Robot) -> None:
        self._rest()

    @override
    def reconsider(self) -> None:
        # The factory firmware breathes by itself.
        if not (
            self.robot.profile.firmware.stays_connected
            and self.robot.data.reachable
            and self.reflexes.motion.allowed
        ):
            self.cancel(self._breathe)
        elif not self.is_due(self._breathe):
            tuning = self.tuning
            wait = random.uniform(tuning.breath_min_seconds, tuning.breath_max_seconds)  # noqa: S311 - not a secret
            self.after(wait / self.reflexes.liveliness, self._breathe)

    def _head_moved(self, owner: str | None, _priority: Priority, _move: Move) -> None:
        if owner != "sway":
            self._rest()
            self.body.head.release("sway")

    def _rest(self) -> None:
        self._moved_at = self.hass.loop.time()

    def _breathe(self) -> None:
        self.reconsider()
        motion, tuning = self.reflexes.motion, self.tuning
        if (
            self.hass.loop.time() - self._moved_at < tuning.breath_rest_seconds
            or motion.is_paused
            or motion.room_is_empty
            # The microphone would hear the servos.
            or self.robot.conversation.busy
            or not motion.spend(leaving=MOVES_LEFT_FOR_LOOKING)
        ):
            return
        self._side = -self._side
        pose = Pose.nearest(
            self.body.pose.yaw + tuning.breath_yaw * random.uniform(-1, 1),  # noqa: S311
            self.body.pose.pitch + tuning.breath_pitch * self._side,
        )
        self.body.head.hold("sway", Priority.BACKGROUND, Move(pose, SWAY_SPEED))
