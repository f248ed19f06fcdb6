"""One brain server in Home Assistant."""

import logging
from datetime import timedelta
from typing import override

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import CONF_TOKEN, CONF_URL
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import ConfigEntryAuthFailed
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.aiohttp_client import async_get_clientsession
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator, UpdateFailed
from homeassistant.loader import async_get_loaded_integration
from homeassistant.util.signal_type import SignalType

from .brain import BrainAuthError, BrainClient, BrainError, BrainInfo, BrainLink
from .brain.info import BrainVersionError
from .brain.life import LifeClient
from .brain.link import RequestHandler
from .const import CONF_INFO, DOMAIN
from .inner_state import InnerStateCoordinator
from .issues import set_issue

_LOGGER = logging.getLogger(__name__)

POLL_INTERVAL = timedelta(seconds=30)
RETRY_SECONDS = 5
LINK_CHANGED = SignalType[()](f"{DOMAIN}_brain_link")

type BrainConfigEntry = ConfigEntry[BrainCoordinator]


def linked_brain(hass: HomeAssistant) -> BrainCoordinator | None:
    """Return the first brain that can take a turn now."""
    for entry in hass.config_entries.async_entries(DOMAIN, include_ignore=False):
        brain = getattr(entry, "runtime_data", None)
        if isinstance(brain, BrainCoordinator) and brain.link.connected:
            return brain
    return None


class BrainCoordinator(DataUpdateCoordinator[BrainInfo]):
    """Starts from what the brain last offered, so that it may come up after us."""

    config_entry: BrainConfigEntry

    def __init__(
        self, hass: HomeAssistant, entry: BrainConfigEntry, on_request: RequestHandler
    ) -> None:
        super().__init__(
            hass,
            _LOGGER,
            config_entry=entry,
            name=entry.title,
            update_interval=POLL_INTERVAL,
            always_update=False,
        )
        session = async_get_clientsession(hass)
        url, token = entry.data[CONF_URL], entry.data[CONF_TOKEN]
        self.client = BrainClient(session, url, token)
        self.link = BrainLink(
            session, url, token, on_change=self._link_changed, on_request=on_request
        )
        self.life = InnerStateCoordinator(hass, entry, LifeClient(session, url, token))
        self.data = BrainInfo.from_dict(entry.data[CONF_INFO])
        self._own_version = str(async_get_loaded_integration(hass, DOMAIN).version)
        entry.async_on_unload(lambda: self._compare_version(self._own_version))

    def _compare_version(self, version: str) -> None:
        """Keep an issue open while the two, which are released together, differ."""
        set_issue(
            self.hass,
            "brain_version",
            self.config_entry.entry_id,
            present=version != self._own_version,
            name=self.config_entry.title,
            brain_version=version,
            own_version=self._own_version,
        )

    def _link_changed(self) -> None:
        async_dispatcher_send(self.hass, LINK_CHANGED)
        for coordinator in (self, self.life):
            self.config_entry.async_create_background_task(
                self.hass, coordinator.async_refresh(), f"{DOMAIN} brain"
            )

    @override
    async def _async_update_data(self) -> BrainInfo:
        try:
            info = await self.client.info()
        except BrainAuthError as error:
            raise ConfigEntryAuthFailed(
                translation_domain=DOMAIN, translation_key="brain_token"
            ) from error
        except BrainError as error:
            if isinstance(error, BrainVersionError):
                self._compare_version(error.version)
            raise UpdateFailed(
                translation_domain=DOMAIN,
                translation_key="brain_failed",
                translation_placeholders={"cause": str(error)},
                retry_after=RETRY_SECONDS,
            ) from error
        self._compare_version(info.version)
        if info != self.data:
            devices, entry_id = dr.async_get(self.hass), self.config_entry.entry_id
            for device in dr.async_entries_for_config_entry(devices, entry_id):
                devices.async_update_device(device.id, sw_version=info.version)
            data = self.config_entry.data | {CONF_INFO: info.as_dict()}
            self.hass.config_entries.async_update_entry(self.config_entry, data=data)
        return info
