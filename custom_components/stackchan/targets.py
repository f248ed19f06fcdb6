"""From the target of a trigger or condition to the entities that it reads."""

from collections.abc import Iterable

from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er

from .const import DOMAIN


def siblings(hass: HomeAssistant, entity_ids: Iterable[str], key: str) -> set[str]:
    """Return the entity with this key of each robot that owns one of the entities."""
    registry = er.async_get(hass)
    devices = {
        entry.device_id
        for entry in map(registry.async_get, entity_ids)
        if entry and entry.platform == DOMAIN and entry.device_id
    }
    return {
        entry.entity_id
        for device_id in devices
        for entry in er.async_entries_for_device(registry, device_id)
        if entry.platform == DOMAIN and entry.translation_key == key
    }
