"""Choose between Assist and the brain, and say so when the brain is not there."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from homeassistant.components.assist_satellite.entity import AssistSatelliteState
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect

from ..brain_coordinator import LINK_CHANGED, linked_brain
from ..const import DOMAIN
from ..issues import set_issue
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

    @property
    def brain(self) -> BrainBackend | None:
        """The brain, if it is chosen and linked."""
        linked = linked_brain(self._hass) if self._wants_brain else None
        return BrainBackend(self._robot, linked) if linked else None

    @property
    def current(self) -> Backend:
        """Whoever hears the next spoken turn."""
        return self.assist if self.assist_has_asked else self.brain or self.assist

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
        self._report(brain_down=False)

    @callback
    def check_brain(self) -> None:
        """Keep a repair issue open for as long as Assist stands in for the brain."""
        self._report(brain_down=self._wants_brain and self.brain is None)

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

    def _report(self, *, brain_down: bool) -> None:
        subject, name = self._robot.config_entry.entry_id, self._robot.display_name
        set_issue(self._hass, "brain_down", subject, present=brain_down, name=name)

    @property
    def _wants_brain(self) -> bool:
        return self._robot.data.settings.voice is BackendKind.BRAIN
