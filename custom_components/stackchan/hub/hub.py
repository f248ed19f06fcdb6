"""The single front door for robots. It exists before the first one is paired."""

import asyncio
import logging
from collections import deque
from dataclasses import asdict
from typing import Any

from homeassistant.const import EVENT_HOMEASSISTANT_STOP
from homeassistant.core import Event, HomeAssistant, callback
from homeassistant.helpers.singleton import singleton
from homeassistant.helpers.storage import Store
from homeassistant.util.hass_dict import HassKey
from yarl import URL

from ..const import DISCOVERED_MAC, DOMAIN
from ..robot import Transfers
from .addresses import OTA_PATH, Network, async_suggest_origin
from .check_ins import CheckIns
from .mdns import Advertiser
from .pairing import Pairing
from .plain_port import PlainPort
from .routes import Routes
from .tokens import new_secret

_LOGGER = logging.getLogger(__name__)

STORAGE_VERSION = 1
MAX_UNCLAIMED_BOOTS = 64
HUB: HassKey[Hub] = HassKey(DOMAIN)


@singleton(HUB, async_=True)
async def async_get_hub(hass: HomeAssistant) -> Hub:
    """Return the hub, starting it on first use. Routes cannot be removed again."""
    store = Store[dict[str, Any]](
        hass, STORAGE_VERSION, f"{DOMAIN}.hub", private=True, atomic_writes=True
    )
    hub = Hub(hass, store, await store.async_load() or {})
    await hub.async_start()
    return hub


class Hub:
    """Owns the secrets, the listeners and the pairing attempts."""

    def __init__(
        self, hass: HomeAssistant, store: Store[dict[str, Any]], stored: dict[str, Any]
    ) -> None:
        self.hass = hass
        self.ota_secret: str = stored.get("ota_secret") or new_secret()
        self.pairing_key: str = stored.get("pairing_key") or new_secret()
        self.network = Network(**stored.get("network", {}))
        self.transfers = Transfers()
        self.check_ins = CheckIns(hass)
        self.pairing = Pairing(self.withdraw_discovery)
        self._boots: deque[str] = deque(maxlen=MAX_UNCLAIMED_BOOTS)
        self._store = store
        self._routes = Routes(self).table()
        self._plain_port = PlainPort(self._routes, hass.http.server_host)
        self._advertiser = Advertiser(hass)
        self._advertising = asyncio.Lock()

    async def async_start(self) -> None:
        """Open the routes, and tell the network."""
        await self._async_save()
        self.hass.http.app.add_routes(self._routes)
        try:
            await self._plain_port.async_listen(self.network.plain_port)
        except OSError as error:
            _LOGGER.error("Cannot open the robots' plain port: %s", error)  # noqa: TRY400
        self._advertise()
        self.hass.bus.async_listen_once(EVENT_HOMEASSISTANT_STOP, self._async_stop)

    async def async_origin(self) -> URL | None:
        """Return the address to give a robot, if there is any that it could use."""
        return await async_suggest_origin(self.hass, self.network)

    def ota_url(self, origin: URL) -> str:
        """Return the URL that a robot's owner must give it."""
        return f"{origin}{OTA_PATH}/{self.ota_secret}"

    async def async_set_network(self, network: Network) -> None:
        """Apply new network choices. On OSError nothing has changed."""
        await self._plain_port.async_listen(network.plain_port)
        self.network = network
        await self._async_save()
        self._advertise()

    async def async_retire_tokens(self) -> None:
        """Make sure that a revoked token can never pass for a provisional one."""
        self.pairing_key = new_secret()
        await self._async_save()

    def note_boot(self, mac: str) -> None:
        """Remember the OTA check of a robot that is not set up yet."""
        if mac not in self._boots:
            self._boots.append(mac)

    def take_boot(self, mac: str) -> bool:
        """Return, once, whether a robot has started while it was not set up."""
        if booted := mac in self._boots:
            self._boots.remove(mac)
        return booted

    @callback
    def withdraw_discovery(self, mac: str) -> None:
        """Take a robot off the list of discovered devices, unless it shows a code."""

        def abort() -> None:
            flows = self.hass.config_entries.flow
            for flow in flows.async_progress_by_init_data_type(
                dict, lambda data: data == {DISCOVERED_MAC: mac}
            ):
                if not self.pairing.is_waiting(mac):
                    flows.async_abort(flow["flow_id"])

        # The flow may be the caller, and must first give its own answer.
        self.hass.loop.call_soon(abort)

    def _advertise(self) -> None:
        async def advertise() -> None:
            async with self._advertising:
                origin = await self.async_origin() if self.network.mdns else None
                await self._advertiser.async_advertise(origin)

        # Claiming a name takes a second or two, which start-up should not wait for.
        self.hass.async_create_background_task(advertise(), f"{DOMAIN} mDNS")

    async def _async_save(self) -> None:
        await self._store.async_save(
            {
                "ota_secret": self.ota_secret,
                "pairing_key": self.pairing_key,
                "network": asdict(self.network),
            }
        )

    async def _async_stop(self, _event: Event) -> None:
        self.pairing.end_all()
        await self._plain_port.async_listen(None)
