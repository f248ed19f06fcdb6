"""The mDNS announcement by which Home Assistant finds the brain."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Iterable, Sequence
from ipaddress import ip_address
from typing import Any

import ifaddr
import zeroconf
from zeroconf.asyncio import AsyncServiceInfo, AsyncZeroconf

from . import VERSION
from .identity import Identity

_LOGGER = logging.getLogger(__name__)
SERVICE_TYPE = "_stackchan-brain._tcp.local."

type Sockets = Sequence[tuple[Any, ...]]
type Announce = Callable[[Identity, Sockets], Coroutine[None, None, None]]


async def announce_by_mdns(identity: Identity, sockets: Sockets) -> None:
    """Announce the bound addresses, on their own interfaces only, until cancelled."""
    brain_id = identity.id
    addresses = reachable_addresses(host for host, *_ in sockets)
    if not addresses:
        _LOGGER.info("No IPv4 address to announce: add the brain by its URL")
        return
    service = AsyncServiceInfo(
        SERVICE_TYPE,
        f"Stack-chan brain {brain_id[:8]}.{SERVICE_TYPE}",
        server=f"stackchan-brain-{brain_id[:8]}.local.",
        port=next(port for host, port, *_ in sockets if ":" not in host),
        parsed_addresses=addresses,
        properties={"id": brain_id, "version": VERSION},
    )
    try:
        async with AsyncZeroconf(interfaces=addresses) as responder:
            await responder.async_register_service(service, allow_name_change=True)
            await asyncio.Future()
    except (OSError, zeroconf.Error) as error:
        _LOGGER.warning("Cannot announce the brain (%r): add it by its URL", error)


def reachable_addresses(bound_hosts: Iterable[str]) -> list[str]:
    """Return the IPv4 addresses at which sockets bound to these hosts answer."""
    hosts = [host for host in bound_hosts if ":" not in host]
    if not any(ip_address(host).is_unspecified for host in hosts):
        return hosts
    return [
        address.ip
        for adapter in ifaddr.get_adapters()
        for address in adapter.ips
        if isinstance(address.ip, str) and not ip_address(address.ip).is_loopback
    ]
