"""Standing in for Home Assistant at the far end of a brain's link."""

import asyncio
from contextlib import asynccontextmanager

import aiohttp

from custom_components.stackchan.brain import BrainLink
from demo.waiting import wait_for
from tests.brain.process import PATIENCE_SECONDS


async def wait_until_warm(brain):
    async def warm():
        async with aiohttp.request("GET", f"{brain.url}/health") as response:
            return (await response.json())["ready"]

    await wait_for(warm, "the brain to warm up", PATIENCE_SECONDS)


@asynccontextmanager
async def linked(brain, on_request=None):
    changed = asyncio.Event()
    async with aiohttp.ClientSession() as session:
        link = BrainLink(
            session,
            brain.url,
            brain.token,
            on_change=changed.set,
            on_request=on_request,
        )
        running = asyncio.create_task(link.run())
        try:
            await asyncio.wait_for(changed.wait(), PATIENCE_SECONDS)
            yield link
        finally:
            running.cancel()
            await asyncio.wait([running])
