"""One brain's facts and usage, as soon as they change."""

import asyncio
import logging
from collections.abc import Awaitable
from typing import override

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import CONF_TOKEN, CONF_URL
from homeassistant.core import callback
from homeassistant.helpers.aiohttp_client import async_get_clientsession
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator, UpdateFailed
from homeassistant.util.hass_dict import HassKey

from ..brain import BrainError
from ..brain.memory import MemoryClient, Overview
from ..brain_coordinator import RETRY_SECONDS, BrainCoordinator
from ..const import DOMAIN
from ..errors import failure
from ..issues import set_issue

_LOGGER = logging.getLogger(__name__)
_MEMORIES: HassKey[dict[str, MemoryCoordinator]] = HassKey(f"{DOMAIN}_memories")
# Several changes come with each turn, and one look serves them all.
SETTLE_SECONDS = 0.5


@callback
def memory_of(brain: BrainCoordinator) -> MemoryCoordinator:
    """Return a brain's coordinator, which starts on first use and ends with it."""
    entry, memories = brain.config_entry, brain.hass.data.setdefault(_MEMORIES, {})
    if entry.entry_id not in memories:
        memory = memories[entry.entry_id] = MemoryCoordinator(brain)
        entry.async_create_background_task(
            brain.hass, memory.async_follow(), f"{DOMAIN} brain link to memory"
        )

        @callback
        def unload() -> None:
            memories.pop(entry.entry_id).report(None)

        entry.async_on_unload(unload)
    return memories[entry.entry_id]


class MemoryCoordinator(DataUpdateCoordinator[Overview]):
    """Has no interval: the brain holds each request until it has news."""

    config_entry: ConfigEntry

    def __init__(self, brain: BrainCoordinator) -> None:
        entry = brain.config_entry
        super().__init__(
            brain.hass, _LOGGER, config_entry=entry, name=f"{entry.title} memory"
        )
        self.client = MemoryClient(
            async_get_clientsession(brain.hass),
            entry.data[CONF_URL],
            entry.data[CONF_TOKEN],
        )
        self.data = Overview()
        self.last_update_success = False

    async def async_follow(self) -> None:
        """Follow the brain until cancelled. Its own coordinator logs an outage."""
        while True:
            known = self.data.revision if self.last_update_success else ""
            try:
                overview = await self.client.overview(known)
            except BrainError:
                self.last_update_success = False
                self.async_update_listeners()
                await asyncio.sleep(RETRY_SECONDS)
                continue
            self.report(overview.problem)
            self.async_set_updated_data(overview)
            await asyncio.sleep(SETTLE_SECONDS)

    async def async_change(self, request: Awaitable[None]) -> None:
        """Make a change, and show it before returning."""
        await translated(request)
        await self.async_refresh()

    @callback
    def report(self, problem: str | None) -> None:
        """Show in Repairs why the brain cannot remember, or that it can again."""
        set_issue(
            self.hass,
            "memory_unusable",
            self.config_entry.entry_id,
            present=problem is not None,
            name=self.config_entry.title,
            cause=problem or "",
        )

    @override
    async def _async_update_data(self) -> Overview:
        try:
            return await self.client.overview()
        except BrainError as error:
            raise UpdateFailed(str(error)) from error


async def translated[T](request: Awaitable[T]) -> T:
    """Return a request's answer, or raise its failure in the user's language."""
    try:
        return await request
    except BrainError as error:
        raise failure("memory_failed", cause=error) from error
