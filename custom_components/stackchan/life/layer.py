"""One robot's part in the inner life: it reports, shows the mood, and speaks first."""

import asyncio
import logging
import math
import time
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, override

from homeassistant.const import STATE_HOME, STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.storage import Store

from ..brain import BrainError
from ..brain.life import MAX_PATS, OCCASIONS, InnerState
from ..brain_coordinator import LINK_CHANGED, BrainCoordinator, linked_brain
from ..const import DOMAIN
from ..layer import Layer
from ..robot import Face
from ..settings import robot_store
from ..signals import Said, Touch
from ..voice import Announcement

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

_LOGGER = logging.getLogger(__name__)

PAGE = "reaching_out"
DEFAULT_OPTIONS: dict[str, Any] = {"occasions": list(OCCASIONS), "quota": 3}
REPORT_SECONDS = 60.0
# After anything that the robot has said, such as its morning sentence.
PAUSE_SECONDS = 600.0
GREETED_SECONDS = 3 * 3600.0


@dataclass(frozen=True, slots=True)
class Choices:
    """What the user has switched on."""

    reach_out: bool = False
    child_safe: bool = False


class Life(Layer[Choices]):
    """It has a timer only while a brain is linked."""

    def __init__(self, robot: RobotCoordinator) -> None:
        super().__init__(robot, Choices())
        self._store: Store[dict[str, bool]] = robot_store(robot.hass, robot.mac, "life")
        self._pats = 0
        self._talked = False
        self._said_at = -math.inf
        self._reported: dict[str, Any] = {}
        self._reporting: asyncio.Task[None] | None = None
        self._speaking: asyncio.Task[None] | None = None
        self._stale = False

    @override
    async def async_start(self) -> None:
        stored = await self._store.async_load() or {}
        self.publish(Choices(*(stored.get(key) is True for key in asdict(self.data))))
        robot = self.robot
        self.follow(robot.signals.touch, self._touched)
        self.follow(robot.signals.talk, self._spoken_to)
        self.follow(robot.signals.said, self._said)
        self.follow(robot.signals.policy, self._report_changes)
        self.follow(LINK_CHANGED, self._report)
        for source in (
            robot,
            robot.sight.presence,
            robot.reflexes.sleep,
            robot.reflexes.shaking,
        ):
            self.on_stop(source.async_add_listener(self._report_changes))
        self._report()

    @override
    async def async_stop(self) -> None:
        await super().async_stop()
        if tasks := [each for each in (self._reporting, self._speaking) if each]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def async_choose(self, **changes: bool) -> None:
        """Change a switch, and return when that is on disk."""
        self.publish(replace(self.data, **changes))
        await self._store.async_save(asdict(self.data))
        self._report()

    def _touched(self, _touch: Touch) -> None:
        if not self.robot.body.policy.has_guest:
            self._pats = min(self._pats + 1, MAX_PATS)
            self._report()

    def _spoken_to(self) -> None:
        # It can wait for the next report, since a turn has better uses for the brain.
        self._talked |= not self.robot.body.policy.has_guest

    def _said(self, _said: Said) -> None:
        self._said_at = time.monotonic()

    def _readings(self) -> dict[str, Any]:
        robot = self.robot
        status, policy = robot.data.status, robot.body.policy
        sleep = robot.reflexes.sleep
        return {
            "battery": status.battery if robot.data.reachable else None,
            "charging": status.charging,
            # A nap by day comes after minutes alone, and ends at the first word.
            "asleep": sleep.asleep and sleep.is_night,
            "guest": policy.has_guest,
            "seen": robot.sight.presence.data if policy.may_photograph else None,
            "shaken": robot.reflexes.shaking.data,
        }

    def _report_changes(self) -> None:
        if self._readings() != self._reported:
            self._report()

    def _report(self) -> None:
        self._stale = True
        if not linked_brain(self.hass):
            self.cancel(self._report)
            self._pats, self._talked, self._reported = 0, False, self._readings()
            self._show(None)
        elif self._reporting is None or self._reporting.done():
            self._reporting = self.robot.config_entry.async_create_background_task(
                self.hass, self._send_reports(), f"{DOMAIN} life", eager_start=False
            )

    async def _send_reports(self) -> None:
        while self._stale and (brain := linked_brain(self.hass)):
            self.after(REPORT_SECONDS, self._report)
            self._stale, self._reported = False, self._readings()
            events = {"pats": self._pats, "talked": self._talked}
            self._pats, self._talked = 0, False
            whereabouts = {
                "robot": self.robot.mac,
                "time_zone": self.hass.config.time_zone,
                "home": _anybody_home(self.hass),
            }
            try:
                state = await brain.life.client.report(
                    whereabouts | self._reported | events
                )
            except BrainError as error:
                _LOGGER.debug("The brain took no report: %s", error)
                return
            brain.life.async_set_updated_data(state)
            self._show(state)
            if self._may_speak() and (self._speaking is None or self._speaking.done()):
                self._speaking = self.robot.config_entry.async_create_background_task(
                    self.hass, self._reach_out(brain), f"{DOMAIN} reaching out"
                )

    def _show(self, state: InnerState | None) -> None:
        reflexes = self.robot.reflexes
        if state is None:
            reflexes.set_temper(None, 1.0)
        else:
            face = next((each for each in Face if each == state.face), None)
            reflexes.set_temper(face, state.liveliness)

    def _may_speak(self) -> bool:
        robot = self.robot
        policy, sleep = robot.body.policy, robot.reflexes.sleep
        return (
            self.data.reach_out
            and robot.robot is not None
            and policy.may_act_unprompted
            and not (policy.has_guest or policy.privacy)
            and not (sleep.is_night or robot.conversation.busy)
            and time.monotonic() - self._said_at >= PAUSE_SECONDS
        )

    async def _reach_out(self, brain: BrainCoordinator) -> None:
        robot = self.robot
        options = DEFAULT_OPTIONS | robot.config_entry.options.get(PAGE, {})
        greeted = time.monotonic() - self._said_at < GREETED_SECONDS
        offer = {
            "robot": robot.mac,
            "language": robot.assist.language,
            "people": robot.sight.names,
            "child_safe": self.data.child_safe,
            "quota": options["quota"],
            "occasions": [
                each
                for each in options["occasions"]
                if each != "morning" or not greeted
            ],
        }
        try:
            if (
                words := await brain.life.client.reach_out(offer)
            ) and self._may_speak():
                await robot.conversation.announce(
                    Announcement(message=words, unprompted=True)
                )
        except (BrainError, HomeAssistantError) as error:
            _LOGGER.debug("%s could not speak first: %s", robot.name, error)


def _anybody_home(hass: HomeAssistant) -> bool | None:
    """Return False only if every person is known to be elsewhere."""
    places = {each.state for each in hass.states.async_all("person")}
    if STATE_HOME in places:
        return True
    return False if places and not places & {STATE_UNKNOWN, STATE_UNAVAILABLE} else None
