"""Announce Home Assistant the way that the MCP firmware looks for its server."""

import logging
import socket

from homeassistant.components import zeroconf
from homeassistant.core import HomeAssistant
from homeassistant.helpers import instance_id
from yarl import URL
from zeroconf import Error as ZeroconfError
from zeroconf.asyncio import AsyncServiceInfo

from .addresses import WEBSOCKET_PATH, async_ipv4_host

_LOGGER = logging.getLogger(__name__)

SERVICE_TYPE = "_stackchan-mcp._tcp.local."


class Advertiser:
    """Keeps at most one record on Home Assistant's own mDNS responder."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._record: AsyncServiceInfo | None = None

    async def async_advertise(self, origin: URL | None) -> None:
        """Advertise an origin in place of the last one, or with None, nothing."""
        if self._record is not None:
            responder = await zeroconf.async_get_async_instance(self._hass)
            await (await responder.async_unregister_service(self._record))
            self._record = None
        if origin is None or (port := self._plain_port(origin)) is None:
            return
        host = await async_ipv4_host(self._hass, origin)
        instance = (await instance_id.async_get(self._hass))[:8]
        record = AsyncServiceInfo(
            SERVICE_TYPE,
            f"Home Assistant {instance}.{SERVICE_TYPE}",
            port=port,
            addresses=[socket.inet_aton(host)],
            properties={"path": WEBSOCKET_PATH, "version": "1"},
            server=f"stackchan-{instance}.local.",
        )
        responder = await zeroconf.async_get_async_instance(self._hass)
        try:
            announced = await responder.async_register_service(
                record, allow_name_change=True
            )
        except ZeroconfError as error:
            _LOGGER.warning("Robots cannot find Home Assistant by mDNS: %r", error)
        else:
            self._record = record
            await announced

    def _plain_port(self, origin: URL) -> int | None:
        """Return a port without TLS, as the firmware never uses TLS with mDNS."""
        if origin.scheme == "http":
            return origin.port
        return None if self._hass.http.ssl_certificate else self._hass.http.server_port
