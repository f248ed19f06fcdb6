"""The entities that each part of the integration brings."""

from homeassistant.config_entries import ConfigEntry
from homeassistant.helpers.entity import Entity

from .avatars import entities as avatars
from .const import CONF_KIND, KIND_ROBOT
from .life import entities as life
from .memory import entities as memory
from .reflexes import entities as reflexes
from .sight import entities as sight


def is_robot(entry: ConfigEntry) -> bool:
    """Whether an entry is a robot's, and not a brain's."""
    return bool(entry.data[CONF_KIND] == KIND_ROBOT)


def entities_of_parts(entry: ConfigEntry, platform: str) -> list[Entity]:
    """Return what the parts have for a platform."""
    name = platform if is_robot(entry) else f"brain_{platform}"
    parts = (avatars, life, memory, reflexes, sight)
    makers = (getattr(part, name) for part in parts if hasattr(part, name))
    return [entity for make in makers for entity in make(entry.runtime_data)]
