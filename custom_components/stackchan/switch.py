"""The privacy switch."""

from typing import Any, override

from homeassistant.components.switch import SwitchEntity, SwitchEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import RobotConfigEntry
from .entity import RobotEntity

PARALLEL_UPDATES = 0

# As a config entity it is not exposed to Assist, and so is out of a model's reach.
PRIVACY = SwitchEntityDescription(key="privacy", entity_category=EntityCategory.CONFIG)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: RobotConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the switch."""
    async_add_entities([PrivacySwitch(entry.runtime_data, PRIVACY)])


class PrivacySwitch(RobotEntity, SwitchEntity):
    """While it is on, nothing that the microphone hears is used."""

    @property
    @override
    def is_on(self) -> bool:
        return self.coordinator.data.settings.privacy

    @override
    async def async_turn_on(self, **kwargs: Any) -> None:
        await self.coordinator.async_change(privacy=True)

    @override
    async def async_turn_off(self, **kwargs: Any) -> None:
        await self.coordinator.async_change(privacy=False)
