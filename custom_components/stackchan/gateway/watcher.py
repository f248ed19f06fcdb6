"""Keeps a session with the gateway, and hands each connection of our robot on."""

import asyncio
import logging
from contextlib import suppress

from homeassistant.config_entries import SOURCE_REAUTH
from homeassistant.core import callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect

from ..const import DOMAIN
from ..coordinator import RobotCoordinator
from ..hub.addresses import is_home_address
from ..robot import RobotError, RobotUnreachableError, Touched
from ..robot.gateway import GatewayAuthError, GatewayRobot, Session
from .settings import GatewaySettings

_LOGGER = logging.getLogger(__name__)

# The gateway tells nobody when a robot comes or goes.
POLL_SECONDS = 5.0
SHORTEST_POLL_SECONDS = 0.5


class GatewayWatcher:
    """Needs neither the gateway nor the robot to be there."""

    def __init__(
        self, coordinator: RobotCoordinator, settings: GatewaySettings
    ) -> None:
        hass = self._hass = coordinator.hass
        self._coordinator = coordinator
        self._entry = coordinator.config_entry
        self._tools = settings.tools_address(hass)
        self._speech = settings.speech_address(hass)
        self._captures = settings.open_captures(hass)
        self._robot: GatewayRobot | None = None
        self._was_private = coordinator.body.policy.privacy
        self._outage_logged = False

    @callback
    def start(self) -> None:
        """Run until the entry is unloaded."""
        policy = self._coordinator.signals.policy
        self._entry.async_on_unload(
            async_dispatcher_connect(self._hass, policy, self._policy_changed)
        )
        self._entry.async_create_background_task(
            self._hass, self._run(), f"{DOMAIN} gateway"
        )

    async def _run(self) -> None:
        while True:
            await self._sweep()
            try:
                async with Session.open(self._tools) as session:
                    await self._keep(session)
            except* GatewayAuthError:
                self._entry.async_start_reauth(self._hass)
            except* RobotError as errors:
                if not self._outage_logged:
                    self._outage_logged = True
                    cause = errors.exceptions[0]
                    _LOGGER.info("%s has no gateway: %s", self._entry.title, cause)
            await asyncio.sleep(POLL_SECONDS)

    async def _keep(self, session: Session) -> None:
        self._outage_logged = False
        for flow in list(
            self._entry.async_get_active_flows(self._hass, {SOURCE_REAUTH})
        ):
            self._hass.config_entries.flow.async_abort(flow["flow_id"])
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._poll(session))
                await session.follow_touches(self._touched)
                raise RobotUnreachableError("it ended the session")
        finally:
            self._let_go()
            await self._sweep()  # A photo under way needs the session to tell its name.

    async def _poll(self, session: Session) -> None:
        while True:
            session.in_doubt.clear()
            await self._look_for_robot(session)
            await self._sweep()
            await asyncio.sleep(SHORTEST_POLL_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS - SHORTEST_POLL_SECONDS):
                    await session.in_doubt.wait()

    async def _look_for_robot(self, session: Session) -> None:
        robots, known = await session.robots(), self._robot
        mac = self._coordinator.mac
        device_id = next((each for each in robots if each.lower() == mac), None)
        if (
            known
            and not known.closed.is_set()
            and known.connection_id in robots.values()
        ):
            return
        self._let_go()
        if device_id is None:
            return
        with suppress(RobotError):  # It is going, or the gateway's queue is held up.
            if robot := await GatewayRobot.identify(
                session, self._speech, self._captures, device_id
            ):
                at_home = is_home_address(await robot.connected_url())
                self._robot = robot
                self._coordinator.attach(robot, at_home=at_home)

    def _let_go(self) -> None:
        if self._robot is not None:
            self._robot.close()
            self._robot = None

    async def _sweep(self) -> None:
        if self._captures is not None:
            await self._captures.sweep()

    def _touched(self, connection_id: str, touch: Touched) -> None:
        if self._robot is not None and self._robot.connection_id == connection_id:
            self._robot.feel(touch)

    @callback
    def _policy_changed(self) -> None:
        policy = self._coordinator.body.policy
        if self._robot is not None:
            self._robot.camera.allow(allowed=policy.may_photograph)
            if self._was_private:
                self._robot.ignore_until_now()
        self._was_private = policy.privacy
