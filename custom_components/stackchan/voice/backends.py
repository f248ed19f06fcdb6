"""Choose between Assist and the brain, and say so when the brain is not there."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from homeassistant.components.assist_satellite.entity import AssistSatelliteState
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.dispatcher import async_dispatcher_connect

from ..brain_coordinator import LINK_CHANGED, linked_brain
from ..const import DOMAIN
from ..settings import BackendKind
from .assist import AssistBackend
from .backend import Backend, Request
from .brain import BrainBackend
from .turn import Turn

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator


class Backends:
    """One robot's two back ends."""

    def __init__(self, hass: HomeAssistant, robot: RobotCoordinator) -> None:
        self.assist = AssistBackend(hass, robot.mac, robot.understanding)
        # The answer to a satellite's question belongs to the pipeline that waits.
        self.assist_has_asked = False
        self._hass = hass
        self._robot = robot
        self._issue_id = f"brain_down_{robot.config_entry.entry_id}"

    @property
    def current(self) -> Backend:
        """The brain if it is chosen and linked, or else Assist."""
        if (
            self._wants_brain
            and not self.assist_has_asked
            and (brain := linked_brain(self._hass))
        ):
            return BrainBackend(self._robot, brain)
        return self.assist

    def start(self) -> None:
        """Follow the brain's link, and make the first turn as quick as any."""
        entry = self._robot.config_entry
        entry.async_on_unload(
            async_dispatcher_connect(self._hass, LINK_CHANGED, self.check_brain)
        )
        warm_up = self._robot.understanding.warm_up(self.assist.language)
        entry.async_create_background_task(self._hass, warm_up, f"{DOMAIN} warm-up")

    def close(self) -> None:
        """Withdraw the repair issue."""
        ir.async_delete_issue(self._hass, DOMAIN, self._issue_id)

    @callback
    def check_brain(self) -> None:
        """Keep a repair issue open for as long as Assist stands in for the brain."""
        if not self._wants_brain or linked_brain(self._hass):
            self.close()
            return
        ir.async_create_issue(
            self._hass,
            DOMAIN,
            self._issue_id,
            is_fixable=False,
            severity=ir.IssueSeverity.WARNING,
            translation_key="brain_down",
            translation_placeholders={"name": self._robot.display_name},
        )

    @asynccontextmanager
    async def turn(self, request: Request) -> AsyncIterator[Turn]:
        """Take a turn on the current back end."""
        self.check_brain()
        self._robot.understanding.begin_turn()
        try:
            async with self.current.turn(request) as turn:
                yield turn
        finally:
            self.assist.show(AssistSatelliteState.IDLE)

    @property
    def _wants_brain(self) -> bool:
        return self._robot.data.settings.voice is BackendKind.BRAIN
