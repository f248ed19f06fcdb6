"""One brain's mood and bond, in Home Assistant."""

import logging
from datetime import timedelta
from typing import override

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator

from .brain import BrainError
from .brain.life import InnerState, LifeClient
from .issues import set_issue

_LOGGER = logging.getLogger(__name__)

# Robots' reports bring the state too, so this is for a home without one.
POLL_INTERVAL = timedelta(seconds=90)


class InnerStateCoordinator(DataUpdateCoordinator[InnerState | None]):
    """None while the brain is away, which its own coordinator logs."""

    def __init__(
        self, hass: HomeAssistant, entry: ConfigEntry, client: LifeClient
    ) -> None:
        super().__init__(
            hass,
            _LOGGER,
            config_entry=entry,
            name=f"{entry.title} life",
            update_interval=POLL_INTERVAL,
            always_update=False,
        )
        self.client = client
        self._entry_id = entry.entry_id
        entry.async_on_unload(self.async_add_listener(self._raise_problems))
        entry.async_on_unload(
            lambda: set_issue(hass, "routines", self._entry_id, present=False)
        )

    @override
    async def _async_update_data(self) -> InnerState | None:
        try:
            return await self.client.state()
        except BrainError:
            return None

    @callback
    def _raise_problems(self) -> None:
        lines = "\n".join(self.data.problems if self.data else ()).splitlines()
        # Indented, so that Markdown shows the user's file names and keys as they are.
        text = "\n".join(f"    {line}" for line in lines)
        set_issue(
            self.hass, "routines", self._entry_id, present=bool(text), problems=text
        )
