"""Privacy, and interruption by voice."""

from typing import Any, override

from homeassistant.components.switch import SwitchEntity, SwitchEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import RobotConfigEntry
from .entity import RobotEntity
from .parts import entities_of_parts, is_robot

PARALLEL_UPDATES = 0

# As config entities they are not exposed to Assist, and so are out of a model's reach.
SWITCHES = [
    SwitchEntityDescription(key=setting, entity_category=EntityCategory.CONFIG)
    for setting in ("privacy", "voice_interruption")
]


async def async_setup_entry(
    hass: HomeAssistant,
    entry: RobotConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the switches."""
    async_add_entities(entities_of_parts(entry, "switches"))
    if not is_robot(entry):
        return
    async_add_entities(SettingSwitch(entry.runtime_data, each) for each in SWITCHES)


class SettingSwitch(RobotEntity, SwitchEntity):
    """A switch whose key is the name of a setting."""

    @property
    @override
    def is_on(self) -> bool:
        return bool(
            getattr(self.coordinator.data.settings, self.entity_description.key)
        )

    @override
    async def async_turn_on(self, **kwargs: Any) -> None:
        await self.coordinator.async_change(**{self.entity_description.key: True})

    @override
    async def async_turn_off(self, **kwargs: Any) -> None:
        await self.coordinator.async_change(**{self.entity_description.key: False})
