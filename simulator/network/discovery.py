"""How the MCP firmware finds a server when it has no address."""

import asyncio
from contextlib import suppress
from ipaddress import ip_address

from zeroconf import IPVersion
from zeroconf.asyncio import AsyncServiceBrowser, AsyncServiceInfo, AsyncZeroconf

SERVICE = "_stackchan-mcp._tcp.local."
MAX_RESULTS = 8
GATHER_SECONDS = 0.2
RESOLVE_MS = 3000


async def discover(interface: str, timeout: float) -> list[str]:
    """Return a URL for each address of each server that answers."""
    names: dict[str, None] = {}
    answered = asyncio.Event()

    def found(name: str, **_: object) -> None:
        names[name] = None
        answered.set()

    async with (
        AsyncZeroconf(interfaces=[interface]) as mdns,
        AsyncServiceBrowser(mdns.zeroconf, SERVICE, handlers=[found]),
    ):
        with suppress(TimeoutError):
            await asyncio.wait_for(answered.wait(), timeout)
            await asyncio.sleep(GATHER_SECONDS)
        services = [AsyncServiceInfo(SERVICE, name) for name in names][:MAX_RESULTS]
        return [
            url
            for service in services
            if await service.async_request(mdns.zeroconf, RESOLVE_MS)
            for url in _urls(service, interface)
        ]


def _urls(service: AsyncServiceInfo, interface: str) -> list[str]:
    text = service.decoded_properties
    if text.get("version", "1") != "1":
        return []
    # The firmware skips loopback addresses. A robot on loopback takes no others.
    on_loopback = ip_address(interface).is_loopback
    return [
        f"ws://{address}:{service.port}{text.get('path') or '/'}"
        for address in service.ip_addresses_by_version(IPVersion.V4Only)
        if address.is_loopback == on_loopback and not address.is_multicast
    ]
