"""A robot's connections, one after another, and whether it counts as reachable."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from datetime import datetime

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers.event import async_call_later

from .const import DOMAIN
from .robot import Robot, RobotEvent

_LOGGER = logging.getLogger(__name__)

# After we hang up, the MCP firmware tries again in 5 s, and then in 10 more.
RECONNECT_SECONDS = 20.0

type Job = Coroutine[None, None, None]


class Connection:
    """Serves the newest connection, and bridges the gap after our own hang-up."""

    def __init__(  # noqa: PLR0913 - its collaborators
        self,
        hass: HomeAssistant,
        entry: ConfigEntry,
        *,
        jobs: Callable[[Robot], Iterable[Job]],
        converse: Callable[[Robot], Job],
        on_event: Callable[[RobotEvent], None],
        on_change: Callable[[], None],
    ) -> None:
        self.robot: Robot | None = None
        self.at_home = False
        # It stays true while the robot is coming back from our own hang-up.
        self.reachable = False
        self._hass = hass
        self._entry = entry
        self._jobs = jobs
        self._converse = converse
        self._on_event = on_event
        self._on_change = on_change
        self._connected = asyncio.Event()
        self._serving = asyncio.Lock()
        self._stop_waiting: CALLBACK_TYPE | None = None
        self._outage_logged = False
        self._closed = False

    @property
    def is_coming_back(self) -> bool:
        """Whether we have hung up on it, and expect it shortly."""
        return self._stop_waiting is not None

    @callback
    def take(self, robot: Robot, *, at_home: bool) -> None:
        """Serve a connection in place of any other."""
        if self._closed:
            robot.close()
            return
        if self.robot is not None:
            self.robot.close()
        self.robot, self.at_home = robot, at_home
        self._entry.async_create_background_task(
            self._hass, self._serve(robot), f"{DOMAIN} link"
        )

    async def async_robot(self) -> Robot | None:
        """Return the robot, waiting for one that is coming back."""
        if self.reachable:
            with suppress(TimeoutError):
                async with asyncio.timeout(RECONNECT_SECONDS):
                    await self._connected.wait()
        return self.robot

    async def async_close(self) -> None:
        """Hang up, and wait until nothing uses the robot."""
        self._closed = True
        if self.robot is not None:
            self.robot.close()
        async with self._serving:
            self._set_reachable(reachable=False)

    async def _serve(self, robot: Robot) -> None:
        hung_up = False

        async def converse() -> None:
            nonlocal hung_up
            await self._converse(robot)
            hung_up = not robot.closed.is_set()
            robot.close()

        async with self._serving:
            self._set_reachable(reachable=True)
            self._connected.set()
            try:
                with robot.driven_by(self._on_event):
                    await _run_until_closed(robot, *self._jobs(robot), converse())
            finally:
                self._connected.clear()
                if self.robot is robot:  # Or else a newer connection is waiting.
                    self._detach(robot, hung_up=hung_up)

    def _detach(self, robot: Robot, *, hung_up: bool) -> None:
        self.robot = None
        if not robot.firmware.stays_connected:
            self._set_reachable(reachable=False)
        elif hung_up:
            self._stop_waiting = async_call_later(
                self._hass, RECONNECT_SECONDS, self._lost
            )
        else:
            self._lost()

    @callback
    def _lost(self, _now: datetime | None = None) -> None:
        self._set_reachable(reachable=False)
        _LOGGER.info("%s is unavailable", self._entry.title)
        self._outage_logged = True

    def _set_reachable(self, *, reachable: bool) -> None:
        if self._stop_waiting is not None:
            self._stop_waiting()
            self._stop_waiting = None
        if reachable and self._outage_logged:
            _LOGGER.info("%s is back", self._entry.title)
            self._outage_logged = False
        self.reachable = reachable
        self._on_change()


async def _run_until_closed(robot: Robot, *jobs: Job) -> None:
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(job) for job in jobs]
        try:
            await robot.closed.wait()
        finally:
            robot.close()  # The jobs tell this from an interruption.
            for task in tasks:
                task.cancel()
