"""Whether someone is with the robot, judged by touch and talk."""

import logging
from datetime import datetime, timedelta
from typing import override

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers.event import async_call_later
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator

_LOGGER = logging.getLogger(__name__)

ABSENCE_DELAY = timedelta(minutes=5)


class PresenceCoordinator(DataUpdateCoordinator[bool | None]):
    """Unknown until the first sign of a person, and absent a while after the last."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        super().__init__(
            hass, _LOGGER, config_entry=entry, name=f"{entry.title} presence"
        )
        self._stop_timer: CALLBACK_TYPE = lambda: None

    @callback
    def notice(self) -> None:
        """Take note that someone is here now."""
        self._stop_timer()
        self._stop_timer = async_call_later(self.hass, ABSENCE_DELAY, self._absent)
        if not self.data:
            self.async_set_updated_data(data=True)

    @override
    async def async_shutdown(self) -> None:
        self._stop_timer()
        await super().async_shutdown()

    @override
    async def _async_update_data(self) -> bool | None:
        return self.data

    @callback
    def _absent(self, _now: datetime) -> None:
        self.async_set_updated_data(data=False)
