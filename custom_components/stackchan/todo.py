"""The to-do lists."""

from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .brain_coordinator import BrainConfigEntry
from .memory import entities as memory

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant,
    entry: BrainConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the to-do lists."""
    async_add_entities(memory.brain_todo_lists(entry.runtime_data))
