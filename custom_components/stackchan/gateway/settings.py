"""How a gateway is reached, as a config entry stores it."""

from dataclasses import dataclass, field
from os.path import expanduser
from pathlib import Path
from typing import Self

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.helpers.aiohttp_client import async_get_clientsession
from yarl import URL

from ..const import CONF_GATEWAY
from ..robot.gateway import Address, Captures

SPEECH_PORT = 8766


@dataclass(frozen=True, slots=True)
class GatewaySettings:
    """What the user gave. An empty text is a field that was left out."""

    url: str
    token: str = field(default="", repr=False)
    speech_url: str = ""
    speech_token: str = field(default="", repr=False)
    captures: str = ""

    @classmethod
    def of(cls, entry: ConfigEntry) -> Self | None:
        """Return an entry's gateway, if it has one."""
        return cls(**stored) if (stored := entry.data.get(CONF_GATEWAY)) else None

    def tools_address(self, hass: HomeAssistant) -> Address:
        """Return where `/mcp` is."""
        return Address(async_get_clientsession(hass), URL(self.url), self.token)

    def speech_address(self, hass: HomeAssistant) -> Address:
        """Return where `/pcm` is."""
        token = self.speech_token or self.token
        return Address(async_get_clientsession(hass), self._speech_url, token)

    def open_captures(self, hass: HomeAssistant) -> Captures | None:
        """Return the folder of photos, if we have been shown it."""
        address = Address(async_get_clientsession(hass), self._speech_url, self.token)
        # `Path.expanduser` would raise for an unknown user.
        folder = Path(expanduser(self.captures))  # noqa: PTH111
        return Captures(address, folder) if self.captures else None

    @property
    def _speech_url(self) -> URL:
        return URL(self.speech_url) or URL(self.url).origin().with_port(SPEECH_PORT)
