"""Noticing that the robot is being carried, or is on a train."""

import asyncio
import itertools
import logging
import random
import statistics
from collections import deque
from typing import TYPE_CHECKING, override

from ..body import Move, Priority
from ..robot import Face, Feature, McpRobot, Robot, RobotError
from .reflex import Reflex

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

_LOGGER = logging.getLogger(__name__)

POLL_SECONDS = 1.5
RETRY_SECONDS = 60.0
WINDOW = 8
MIN_SAMPLES = 4
SIMULATED_G = (0.7, 1.3)
DIZZY_SECONDS = 1.0


class Shaking(Reflex[bool]):
    """Judges the variance of the acceleration, with hysteresis."""

    def __init__(self, robot: RobotCoordinator) -> None:
        super().__init__(robot, state=False)
        self._samples: deque[float] = deque(maxlen=WINDOW)
        self._simulated = itertools.cycle(SIMULATED_G)
        self._simulated_until = 0.0

    @override
    async def keep(self, link: Robot) -> None:
        if not isinstance(link, McpRobot) or Feature.IMU not in link.profile.features:
            return
        while True:
            try:
                size = await link.read_acceleration()
            except RobotError as error:
                _LOGGER.debug("The IMU could not be read: %s", error)
                await asyncio.sleep(RETRY_SECONDS)
                continue
            if not self.is_due(self._simulate_sample):
                self._take(size)
            await asyncio.sleep(POLL_SECONDS)

    def simulate(self, seconds: float) -> None:
        """Feed in the readings of a bumpy ride, and then those of rest."""
        self._simulated_until = self.hass.loop.time() + seconds
        self._samples.clear()
        for _ in range(MIN_SAMPLES):
            self._simulate_sample()

    @override
    def reconsider(self) -> None:
        if not (self.data and self.body.policy.may_act_unprompted):
            self.cancel(self._feel_dizzy)
        elif not self.is_due(self._feel_dizzy):
            wait = self.tuning.dizzy_seconds * random.uniform(0.5, 1.5)  # noqa: S311 - not a secret
            self.after(wait, self._feel_dizzy)

    def _simulate_sample(self) -> None:
        bumpy = self.hass.loop.time() < self._simulated_until
        self._take(next(self._simulated) if bumpy else 1.0)
        if bumpy or self.data:
            self.after(POLL_SECONDS, self._simulate_sample)
        else:
            self._samples.clear()  # The robot's own may be in another unit.

    def _take(self, size: float) -> None:
        self._samples.append(size)
        self.after(WINDOW * POLL_SECONDS, self._readings_stopped)
        # At rest it measures gravity, which gives the unit.
        if len(self._samples) < MIN_SAMPLES or not (
            g := statistics.median(self._samples)
        ):
            return
        sizes = sorted((each / g for each in self._samples), key=lambda x: abs(x - 1))
        if self.data:
            self._become(shaken=statistics.pvariance(sizes) > self.tuning.shake_off)
        else:  # A single knock is no shaking, so the furthest reading is left out.
            self._become(shaken=statistics.pvariance(sizes[:-1]) > self.tuning.shake_on)

    def _readings_stopped(self) -> None:
        self._samples.clear()
        self._become(shaken=False)

    def _become(self, *, shaken: bool) -> None:
        if not shaken:
            self.body.head.release("shaking")
        else:
            self.reflexes.sleep.wake()
            if self.reflexes.motion.may_react and not self.body.head.claimed("shaking"):
                centre = Move(self.robot.profile.firmware.home_pose)
                self.body.head.hold("shaking", Priority.AMBIENT, centre)
        self.publish(shaken)

    def _feel_dizzy(self) -> None:
        self.body.express(Face.SURPRISED, DIZZY_SECONDS, then=Face.THINKING)
        self.reconsider()
