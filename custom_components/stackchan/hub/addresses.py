"""Which address a robot can reach us at, and whether it is at home."""

from dataclasses import dataclass
from ipaddress import ip_address

from aiohttp import hdrs, web
from homeassistant.components import network
from homeassistant.core import HomeAssistant
from homeassistant.helpers.http import current_request
from homeassistant.helpers.network import (
    NoURLAvailableError,
    get_url,
    is_cloud_connection,
)
from homeassistant.util.network import (
    is_ip_address,
    is_ipv4_address,
    is_local,
    is_private,
)
from yarl import URL

OTA_PATH = "/api/stackchan/ota"
WEBSOCKET_PATH = "/api/stackchan/ws"
PROXY_HEADERS = (
    hdrs.X_FORWARDED_FOR,
    hdrs.X_FORWARDED_HOST,
    hdrs.X_FORWARDED_PROTO,
    hdrs.FORWARDED,
    "X-Real-IP",
)


@dataclass(frozen=True, slots=True)
class Network:
    """The user's network choices, which hold for every robot."""

    address: str | None = None
    plain_port: int | None = None
    mdns: bool = True


def websocket_url(origin: URL) -> str:
    """Return the socket's URL. The firmware misreads one without a port."""
    scheme = "wss" if origin.scheme == "https" else "ws"
    return f"{scheme}://{origin.raw_host}:{origin.port}{WEBSOCKET_PATH}"


async def async_suggest_origin(hass: HomeAssistant, choices: Network) -> URL | None:
    """Return the address to give a new robot, if there is any that it could use."""
    if choices.address:
        return URL(choices.address)
    try:
        # A robot that came by the external URL would count as away, and never pair.
        origin = URL(get_url(hass, allow_external=False))
    except NoURLAvailableError:
        origin = URL()
    if (browser := _browser_origin()) and not hass.config.internal_url:
        origin = browser  # Inside a container, our own address is not the host's.
    if choices.plain_port is not None:
        host = await async_ipv4_host(hass, origin)
        return URL.build(scheme="http", host=host, port=choices.plain_port)
    if origin.scheme == "http" and (origin.host or "").endswith(".local"):
        return origin.with_host(await async_ipv4_host(hass, origin))
    return origin or None


async def async_ipv4_host(hass: HomeAssistant, origin: URL) -> str:
    """Return the origin's host if it is an IPv4 address, or else our own address."""
    if origin.host and is_ipv4_address(origin.host):
        return origin.host
    return await network.async_get_source_ip(hass)


def public_origin(hass: HomeAssistant) -> URL | None:
    """Return the encrypted address by which we are reached from outside, if any."""
    try:
        return URL(get_url(hass, allow_internal=False, require_ssl=True)).origin()
    except NoURLAvailableError:
        return None


def origin_reached(hass: HomeAssistant, request: web.Request, choices: Network) -> URL:
    """Return the address by which a robot has evidently reached us."""
    if public := _public_origin_asked_for(hass, request, choices):
        return public
    if choices.address:
        return URL(choices.address)
    seen = URL.build(scheme=request.scheme, authority=request.host)
    proxied = any(header in request.headers for header in PROXY_HEADERS)
    if seen.explicit_port and not proxied:
        return seen
    # A proxy may drop the scheme and the port; the robot's handshake has no port.
    listener = request.get_extra_info("sockname")
    if listener is None or listener[1] != choices.plain_port:
        for configured in (hass.config.internal_url, hass.config.external_url):
            known = URL(configured or "")
            if known.host == seen.host and (proxied or known.scheme == seen.scheme):
                return known
    return seen if proxied or listener is None else seen.with_port(listener[1])


def is_at_home(hass: HomeAssistant, request: web.Request, choices: Network) -> bool:
    """Whether a request comes from the home network. When unsure, it does not."""
    if is_cloud_connection(hass) or request.remote is None:
        return False
    # Home Assistant vouches only for X-Forwarded-For, and only on its own port.
    vouched = request.app is hass.http.app and hdrs.X_FORWARDED_FOR in request.headers
    # A proxy that names nobody, or a router, makes all the world look like a neighbour.
    if not vouched and (
        any(header in request.headers for header in PROXY_HEADERS)
        or _public_origin_asked_for(hass, request, choices)
    ):
        return False
    return is_local(ip_address(request.remote))


def is_home_address(url: URL | None) -> bool:
    """Whether only those on the home network can use an address."""
    host = (url and url.host) or ""
    return (
        is_local(ip_address(host)) if is_ip_address(host) else host.endswith(".local")
    )


def _public_origin_asked_for(
    hass: HomeAssistant, request: web.Request, choices: Network
) -> URL | None:
    """Return our outside address if a request names it, and home has another name."""
    outside = URL(hass.config.external_url or "")
    inside = (
        URL(each or "").host for each in (choices.address, hass.config.internal_url)
    )
    asked = request.host.rpartition(":")[0] or request.host
    named = outside.raw_host == asked.lower() and outside.host not in inside
    return outside.origin() if named and not is_home_address(outside) else None


def _browser_origin() -> URL | None:
    """Return the LAN address in the user's browser, which is known to work."""
    if (request := current_request.get()) is None or request.secure:
        return None
    host = request.url.host or ""
    usable = is_ipv4_address(host) and is_private(ip_address(host))
    return request.url.origin() if usable else None
