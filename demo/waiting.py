"""Waiting for something that gives no signal."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import aiohttp

from .errors import DemoError

POLL_SECONDS = 0.1


async def wait_for[T](
    probe: Callable[[], Awaitable[T | None]], what: str, timeout: float = 60
) -> T:
    """Return the probe's first true result. A server that is down is tried again."""
    try:
        async with asyncio.timeout(timeout):
            while True:
                with suppress(aiohttp.ClientConnectionError):
                    if result := await probe():
                        return result
                await asyncio.sleep(POLL_SECONDS)
    except TimeoutError:
        raise DemoError(f"Gave up waiting for {what} after {timeout:g} s.") from None
