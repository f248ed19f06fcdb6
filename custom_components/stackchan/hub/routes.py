"""The OTA and WebSocket routes, which robots reach with secrets of our own.

Refusals are returned, never raised: Home Assistant bans an address for raised ones.
"""

import asyncio
import logging
import re
import time
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from aiohttp import hdrs, web
from homeassistant.config_entries import (
    SOURCE_IGNORE,
    SOURCE_INTEGRATION_DISCOVERY,
    ConfigEntry,
    ConfigEntryState,
)
from homeassistant.helpers import discovery_flow

from ..const import CONF_GATEWAY, CONF_TOKEN_HASH, DISCOVERED_MAC, DOMAIN
from ..robot import Link, RobotError, identify
from ..robot.transfers import AVATAR_PATH, PHOTO_PATH, bearer_token
from .addresses import (
    OTA_PATH,
    WEBSOCKET_PATH,
    is_at_home,
    origin_reached,
    websocket_url,
)
from .pairing import Applicant
from .tokens import (
    hash_token,
    is_provisional,
    new_secret,
    provisional_token,
    same_secret,
)

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator
    from .hub import Hub

_LOGGER = logging.getLogger(__name__)

IDENTIFY_SECONDS = 15.0
MCP_USER_AGENT = "stackchan/"
MCP_CONNECTS_WITHIN_SECONDS = 120.0
FACTORY_POWERS_OFF_SECONDS = 600.0
_MAC = re.compile(r"[0-9a-f]{2}(:[0-9a-f]{2}){5}")


class Routes:
    """Decides who a request is from, and hands its connection on."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._hass = hub.hass
        self._refusal_logged: set[str] = set()
        self._outsider_logged = False

    def table(self) -> list[web.RouteDef]:
        """Return every route that a robot uses."""
        return [
            # A redirect would fail, so a trailing slash is served too.
            web.route("*", OTA_PATH + "/{secret}", self._check_in),
            web.route("*", OTA_PATH + "/{secret}/", self._check_in),
            web.get(WEBSOCKET_PATH, self._connect, allow_head=False),
            web.post(PHOTO_PATH, self._hub.transfers.receive_photo),
            web.get(AVATAR_PATH, self._hub.transfers.serve_avatar),
        ]

    async def _check_in(self, request: web.Request) -> web.Response:
        """Answer the OTA check that a robot makes once after each start."""
        if not same_secret(request.match_info["secret"], self._hub.ota_secret):
            return web.Response(status=HTTPStatus.UNAUTHORIZED)
        try:
            origin = origin_reached(self._hass, request, self._hub.network)
        except ValueError:
            return web.Response(status=HTTPStatus.BAD_REQUEST)
        websocket: dict[str, Any] = {"url": websocket_url(origin), "version": 1}
        mac = _mac_of(request)
        entry = self._entry(mac)
        if coordinator := _coordinator(entry):
            coordinator.avatar.note_boot()
        elif mac is not None:
            self._hub.note_boot(mac)
        elsewhere = entry and (
            entry.source == SOURCE_IGNORE or CONF_GATEWAY in entry.data
        )
        if mac is not None and not elsewhere:
            self._follow_start(
                request, mac, entry.title if entry else mac, websocket["url"]
            )
        # A paired robot keeps its token, since this secret can show on its screen.
        if mac is not None and not (entry and entry.data.get(CONF_TOKEN_HASH)):
            websocket["token"] = provisional_token(
                self._hub.pairing_key, mac, new_secret()
            )
        return web.json_response(
            {
                "websocket": websocket,
                "server_time": {"timestamp": round(time.time() * 1000)},
            }
        )

    def _follow_start(
        self, request: web.Request, mac: str, name: str, url: str
    ) -> None:
        check_ins = self._hub.check_ins
        check_ins.note_boot(mac, name)
        if request.headers.get(hdrs.USER_AGENT, "").startswith(MCP_USER_AGENT):
            check_ins.expect(mac, name, url, MCP_CONNECTS_WITHIN_SECONDS)
        elif self._hub.network.address not in {
            None,
            f"{request.scheme}://{request.host}",
        }:
            # The address that it checked in by works. Another one is unproven.
            check_ins.expect(mac, name, url, FACTORY_POWERS_OFF_SECONDS)

    async def _connect(self, request: web.Request) -> web.StreamResponse:
        socket = Link.new_socket()
        self._hub.check_ins.note_connection(_mac_of(request) or "")
        if status := self._refusal(request) or (
            not socket.can_prepare(request).ok and HTTPStatus.BAD_REQUEST
        ):
            return web.Response(status=status)
        try:
            await socket.prepare(request)
            async with Link.open(socket) as link:
                await self._admit(request, link)
        except (RobotError, TimeoutError, ConnectionError, ValueError) as error:
            _LOGGER.debug("A connection from %s failed: %r", request.remote, error)
        return socket

    def _refusal(self, request: web.Request) -> HTTPStatus | None:
        if (mac := _mac_of(request)) is None:
            return HTTPStatus.UNAUTHORIZED
        if request.headers.get("Protocol-Version", "1") != "1":
            return HTTPStatus.BAD_REQUEST
        entry = self._entry(mac)
        if entry is None or not entry.data.get(CONF_TOKEN_HASH):
            ignored = entry is not None and entry.source == SOURCE_IGNORE
            welcome = not ignored and self._may_pair(request)
            return None if welcome else HTTPStatus.FORBIDDEN
        if not same_secret(
            hash_token(bearer_token(request)), entry.data[CONF_TOKEN_HASH]
        ):
            if mac not in self._refusal_logged:
                self._refusal_logged.add(mac)
                _LOGGER.warning(
                    "Refused %s a connection as %s: wrong token. If the robot has lost"
                    " its token, choose Reconfigure and pair it again",
                    request.remote,
                    entry.title,
                )
            return HTTPStatus.UNAUTHORIZED
        return None if _coordinator(entry) else HTTPStatus.SERVICE_UNAVAILABLE

    def _may_pair(self, request: web.Request) -> bool:
        at_home = is_at_home(self._hass, request, self._hub.network)
        if not at_home and not self._outsider_logged:
            self._outsider_logged = True  # Once, since anyone can cause it.
            _LOGGER.warning(
                "Refused %s a pairing: it does not seem to be on the home network. If"
                " it is, set Address for robots under Network settings",
                request.remote,
            )
        return at_home

    async def _admit(self, request: web.Request, link: Link) -> None:
        mac = request.headers["Device-Id"].lower()
        entry = self._entry(mac)
        if entry is None or not entry.data.get(CONF_TOKEN_HASH):
            await self._offer_pairing(request, link, mac)
            return
        async with asyncio.timeout(IDENTIFY_SECONDS):
            robot = await identify(
                link, origin_reached(self._hass, request, self._hub.network)
            )
        # It may have been removed or re-paired in the meantime.
        still_paired = (
            entry.data.get(CONF_TOKEN_HASH) and self._refusal(request) is None
        )
        if still_paired and (coordinator := _coordinator(entry)):
            coordinator.attach(
                robot, at_home=is_at_home(self._hass, request, self._hub.network)
            )
            await link.closed.wait()

    async def _offer_pairing(self, request: web.Request, link: Link, mac: str) -> None:
        pairing = self._hub.pairing
        token = bearer_token(request)
        provisional = is_provisional(self._hub.pairing_key, mac, token)
        origin = origin_reached(self._hass, request, self._hub.network)
        attempt = pairing.begin(
            Applicant(mac, request.remote or "", token, provisional), link, origin
        )
        try:
            async with asyncio.timeout(IDENTIFY_SECONDS):
                robot = await identify(link, origin)
            known = _coordinator(self._entry(mac))
            chime = known is None or known.body.policy.may_sound
            if await pairing.show_code(attempt, robot, chime=chime):
                discovery_flow.async_create_flow(
                    self._hass,
                    DOMAIN,
                    {"source": SOURCE_INTEGRATION_DISCOVERY},
                    {DISCOVERED_MAC: mac},
                )
            await link.closed.wait()
        finally:
            pairing.disconnected(attempt, link)

    def _entry(self, mac: str | None) -> ConfigEntry | None:
        if mac is None:
            return None
        return self._hass.config_entries.async_entry_for_domain_unique_id(DOMAIN, mac)


def _mac_of(request: web.Request) -> str | None:
    mac = request.headers.get("Device-Id", "").lower()
    return mac if _MAC.fullmatch(mac) else None


def _coordinator(entry: ConfigEntry | None) -> RobotCoordinator | None:
    if entry is None or entry.state is not ConfigEntryState.LOADED:
        return None
    coordinator: RobotCoordinator = entry.runtime_data
    return coordinator
