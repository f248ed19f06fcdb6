"""The loop that takes the photos which every layer lives on, and follows a face."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, override

from homeassistant.exceptions import HomeAssistantError

from ..body import Interrupter, Move
from ..errors import failure, mistake
from ..layer import Layer
from ..robot import Feature, Pose, Robot
from .aim import Offset, degrees_apart, subject
from .brain import vision_client
from .calibration import calibrate
from .gaze import Gaze
from .glances import Glances
from .lens import STEADY_DEGREES, Cause, Frame
from .pursuit import LAZY, PACES, Pace, Pursuit, Tracking
from .status import Status

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator
    from . import Sight

_LOGGER = logging.getLogger(__name__)

BLIND = {Status.OFF, Status.PRIVACY, Status.NO_BRAIN, Status.PAUSED}


class Tracker(Layer[Tracking]):
    """Publishes only its mode: where the head points is nothing to record."""

    def __init__(self, robot: RobotCoordinator, sight: Sight) -> None:
        super().__init__(robot, Tracking.LAZY)
        self._sight = sight
        self._gaze = Gaze(robot, sight.lens)
        self._pursuit = Pursuit()
        self._steering = asyncio.Lock()
        self._user_steers = False
        self._glances = Glances()
        self._step = Interrupter()
        self._pause = Interrupter()

    @override
    async def async_start(self) -> None:
        signals = self.robot.signals
        self.publish(self._sight.notebook.notes.tracking)
        self.follow(signals.touch, lambda _touch: self._pursuit.encourage())
        self.follow(signals.talk, self._pursuit.encourage)
        self.on_stop(self._sight.status.async_add_listener(self._pause.interrupt))

    @override
    async def keep(self, link: Robot) -> None:
        # Factory firmware is connected only to talk, and its shutter is loud.
        while link.firmware.stays_connected and Feature.CAMERA in link.profile.features:
            seconds: float | None = self._pace.interval_seconds
            if self._sight.status.data in BLIND:
                seconds = None
            elif not self.robot.conversation.busy:
                async with self._steering, self._step.block():
                    seconds = await self._try_step()
            async with self._pause.block():
                await asyncio.sleep(math.inf if seconds is None else seconds)

    async def async_set_mode(self, mode: Tracking) -> None:
        """Choose how closely to follow."""
        self._sight.notebook.note(tracking=mode)
        self.publish(mode)
        self._pause.interrupt()
        await self._sight.notebook.async_flush()

    async def async_search(self) -> bool:
        """Look for someone now, and return whether anyone was found."""
        async with self._steered_by_user():
            return await self._search(Cause.USER)

    async def async_calibrate(self) -> None:
        """Find the user, learn the axes and their seat, and store both."""
        async with self._steered_by_user():
            route = [self.robot.body.pose, *self._pursuit.route(None)]
            if not (found := await self._gaze.sweep(route, Cause.USER, home=route[0])):
                raise failure("calibration_nobody", name=self.robot.display_name)
            self._sight.notebook.note(calibration=await calibrate(self._gaze, *found))
            self._pursuit = Pursuit()
            self._sight.status.report("sight_uncalibrated", None)
            self._gaze.rejoice()
            await self._sight.notebook.async_flush()

    @property
    def _pace(self) -> Pace:
        return PACES[self.data]

    @property
    def _is_free(self) -> bool:
        """Whether the robot may move its head of its own accord."""
        robot = self.robot
        return (
            self.data is not Tracking.OFF
            and Feature.HEAD in robot.profile.features
            and robot.reflexes.motion.allowed
            and not (robot.body.is_aimed or robot.conversation.busy)
            and not robot.body.policy.is_plain_toy
            # A gesture, or drowsiness, has the head.
            and degrees_apart(robot.body.head.wanted()[0].pose, robot.body.pose)
            <= STEADY_DEGREES
        )

    def _may_move(self) -> bool:
        return self._is_free and self.robot.reflexes.motion.spend()

    @asynccontextmanager
    async def _steered_by_user(self) -> AsyncIterator[None]:
        robot, name = self.robot, self.robot.display_name
        if not self._sight.can_track:
            raise mistake("cannot_track", name=name)
        self._sight.lens.check(Cause.USER)
        vision_client(self.hass)
        await robot.async_connected_robot()
        if self._user_steers:
            raise failure("head_taken", name=name)
        self._user_steers = True
        self._step.interrupt()
        try:
            async with self._steering:
                robot.reflexes.sleep.wake()
                with robot.reflexes.motion.paused():
                    yield
        finally:
            self._user_steers = False

    async def _try_step(self) -> float:
        """Take a step, and return how long to wait before the next."""
        try:
            return await self._take_step()
        except HomeAssistantError as error:
            _LOGGER.debug("%s could not look: %s", self.robot.name, error)
            if error.translation_key not in {"camera_failed", "brain_failed"}:
                return self._pace.interval_seconds
            self._sight.note_view(usable=False)
            return LAZY.settled_seconds

    async def _take_step(self) -> float:
        pace, frame = self._pace, await self._sight.lens.look(Cause.REFLEX)
        offset, settled = subject(frame.sighting), False
        if frame.is_dark:
            return LAZY.settled_seconds
        if frame.pose is None:
            return pace.interval_seconds
        newcomer = self._spot_newcomer(frame)
        if offset is not None:
            settled = not await self._follow(frame.pose, offset, Cause.REFLEX)
        else:
            self._pursuit.missed()
            if self._pursuit.wants_search(self.hass.loop.time()) and self._is_free:
                await self._search(Cause.REFLEX)
        if where := self._sight.guests.last_look or newcomer:
            await self._glance(where)
        lost = self._pursuit.turns_the_wrong_way
        self._sight.status.report("sight_uncalibrated", lost)
        if self.robot.body.policy.has_guest:
            return pace.interval_seconds
        if self.robot.reflexes.sleep.asleep:
            return LAZY.settled_seconds
        return pace.settled_seconds if settled else pace.interval_seconds

    async def _follow(self, pose: Pose, offset: Offset, cause: Cause) -> bool:
        """Turn to a face, and return whether that was needed and allowed."""
        pace, calibration = self._pace, self._sight.notebook.notes.calibration
        target = self._pursuit.saw(pose, offset, pace, calibration)
        if target is None or not (cause is Cause.USER or self._may_move()):
            return False
        self._pursuit.turned_for(offset)
        await self._gaze.turn(target, pace.degrees_per_second)
        return True

    async def _search(self, cause: Cause) -> bool:
        seat = self._sight.notebook.notes.calibration.seat
        found = await self._gaze.sweep(
            self._pursuit.route(seat),
            cause,
            home=seat or self._pursuit.last_seen or self.robot.pose,
            may_move=lambda: cause is Cause.USER or self._may_move(),
        )
        if found is None:
            self._pursuit.searched_in_vain(self.hass.loop.time())
            return False
        self._gaze.rejoice()
        await self._follow(*found, cause)
        return True

    def _spot_newcomer(self, frame: Frame) -> Pose | None:
        """Wake for a face that may be a guest's, if the head could turn to it."""
        robot, sight = self.robot, self._sight
        if (
            sight.status.data is not Status.READY
            or self.data is Tracking.OFF
            or robot.body.is_aimed
            or not robot.reflexes.motion.servos_may_run
        ):
            return None
        calibration, now = sight.notebook.notes.calibration, self.hass.loop.time()
        if where := self._glances.newcomer(frame, calibration, now):
            robot.reflexes.sleep.wake()
        return where

    async def _glance(self, where: Pose) -> None:
        """Take one photo that faces a place, and turn back."""
        body, now = self.robot.body, self.hass.loop.time()
        back = body.pose
        if self._glances.is_worthwhile(back, where, now) and self._may_move():
            self._glances.glanced(now)
            with suppress(HomeAssistantError):
                await self._gaze.look_at(where, Cause.REFLEX)
            if body.pose == where:
                body.turn(Move(back))
