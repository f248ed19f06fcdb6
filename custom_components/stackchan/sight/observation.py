"""A sentence about what the camera sees, from a vision model."""

import asyncio
import logging
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, override

from homeassistant.exceptions import HomeAssistantError

from ..body import Interrupter, Priority
from ..errors import failure, mistake
from ..layer import Layer
from ..robot import LED_COUNT, Feature, Ring, Robot, RobotError
from .brain import translated_errors, vision_client
from .lens import Cause, Frame
from .options import Options

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator
    from . import Sight

_LOGGER = logging.getLogger(__name__)

DEEP_BLUE_RING: Ring = ((0, 0, 160),) * LED_COUNT
# The ring is lit for long enough before the photo that a person can notice it.
WARNING_SECONDS = 0.4
RING_SECONDS = 5.0
CHECK_SECONDS = 30.0
MAX_QUESTION_CHARACTERS = 300


@dataclass(frozen=True, slots=True)
class View:
    """What one look showed. There is no sentence if the brain has no vision model."""

    sentence: str | None
    faces: int
    names: list[str]


class Observation(Layer[str | None]):
    """Publishes each sentence. The frame is gone by then."""

    def __init__(self, robot: RobotCoordinator, sight: Sight) -> None:
        super().__init__(robot, None)
        self._sight = sight
        self._lock = asyncio.Lock()
        self._request = Interrupter()
        self._tried_at = -math.inf

    @override
    async def async_start(self) -> None:
        self.follow(self.robot.signals.policy, self._reconsider)

    @override
    async def keep(self, link: Robot) -> None:
        while link.firmware.stays_connected:
            await asyncio.sleep(CHECK_SECONDS)
            if self._is_due():
                await self._observe_unprompted()

    async def async_look(
        self,
        cause: Cause = Cause.USER,
        *,
        language: str | None = None,
        question: str | None = None,
    ) -> View:
        """Show one frame to the vision model, with the ring deep blue all the while."""
        robot = self.robot
        details = {"deviceId": robot.mac, "language": language or robot.assist.language}
        if question:
            details["question"] = question[:MAX_QUESTION_CHARACTERS]
        self._check(cause)
        client = vision_client(self.hass)
        link = await robot.async_connected_robot()
        async with self._lock, self._request.block() as request:
            with robot.body.leds.holding("camera", Priority.NOTICE, DEEP_BLUE_RING):
                await self._confirm_ring(link, cause)
                await asyncio.sleep(WARNING_SECONDS)
                frame = await self._sight.lens.look(cause)
                await self._confirm_ring(link, cause)
                self._check_vetted(frame)
                with translated_errors():
                    sentence = await client.describe(frame.jpeg, **details)
        self._check(cause)
        if request.expired():
            raise failure("camera_closed", name=robot.display_name)
        if sentence and not question:
            self.async_set_updated_data(sentence)
        return View(sentence, len(frame.sighting.faces), frame.names)

    def _is_due(self) -> bool:
        robot, options = self.robot, Options.of(self.robot.config_entry)
        if not options.observe:
            self._sight.status.report("sight_no_vision_model", None)
        return (
            options.observe
            and self.hass.loop.time() - self._tried_at >= options.observe_minutes * 60
            and self._sight.presence.data is True
            and self._is_allowed(Cause.REFLEX)
            and not (robot.reflexes.sleep.asleep or robot.conversation.busy)
        )

    async def _observe_unprompted(self) -> None:
        self._tried_at = self.hass.loop.time()
        try:
            view = await self.async_look(Cause.REFLEX)
        except HomeAssistantError as error:
            _LOGGER.debug("%s could not observe: %s", self.robot.name, error)
        else:
            self._sight.status.report("sight_no_vision_model", view.sentence is None)

    def _check(self, cause: Cause) -> None:
        robot, policy = self.robot, self.robot.body.policy
        self._sight.lens.check(cause)
        if policy.has_guest:
            raise failure("guest_present", name=robot.display_name)
        if not policy.may_light or Feature.LEDS not in robot.profile.features:
            raise mistake("ring_dark", name=robot.display_name)

    def _check_vetted(self, frame: Frame) -> None:
        """Hold back a face that the recogniser should have judged, and could not."""
        if frame.lacks_recogniser and self._sight.status.expects_verdicts:
            raise failure("not_household", name=self.robot.display_name)

    def _is_allowed(self, cause: Cause) -> bool:
        try:
            self._check(cause)
        except HomeAssistantError:
            return False
        return True

    def _reconsider(self) -> None:
        if not self._is_allowed(Cause.USER):
            self._request.interrupt()

    async def _confirm_ring(self, link: Robot, cause: Cause) -> None:
        """Have the robot's own word that it is blue: the arbiter hides a refusal."""
        leds = self.robot.body.leds
        try:
            async with asyncio.timeout(RING_SECONDS):
                await leds.settled()
                self._check(cause)
                await link.set_leds(DEEP_BLUE_RING)
        except (RobotError, TimeoutError) as error:
            raise failure("ring_dark", name=self.robot.display_name) from error
        self._check(cause)
        if leds.wanted()[0] != DEEP_BLUE_RING:
            leds.forget()
            raise failure("ring_dark", name=self.robot.display_name)
