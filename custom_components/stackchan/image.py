"""The images."""

from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .avatars import entities as avatars
from .coordinator import RobotConfigEntry
from .sight import entities as sight

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant,
    entry: RobotConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the images."""
    async_add_entities(
        [*avatars.images(entry.runtime_data), *sight.images(entry.runtime_data)]
    )
