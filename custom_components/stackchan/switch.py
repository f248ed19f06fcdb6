"""Settings that are on or off."""

from dataclasses import dataclass
from typing import Any, override

from homeassistant.components.switch import SwitchEntity, SwitchEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import RobotConfigEntry
from .entity import RobotEntity, RobotEntityDescription, supported
from .life import entities as life
from .robot import Feature
from .sight import entities as sight

PARALLEL_UPDATES = 0


@dataclass(frozen=True, kw_only=True)
class SettingSwitchDescription(RobotEntityDescription, SwitchEntityDescription):
    """As config entities they are not exposed to Assist, and out of a model's reach."""

    entity_category: EntityCategory = EntityCategory.CONFIG


SWITCHES = (
    SettingSwitchDescription(key="privacy"),
    SettingSwitchDescription(
        key="voice_interruption", only_with=Feature.LIVE_MICROPHONE
    ),
    SettingSwitchDescription(key="ember", stays_connected=True),
)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: RobotConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the switches."""
    robot = entry.runtime_data
    async_add_entities([*life.switches(robot), *sight.switches(robot)])
    async_add_entities(
        SettingSwitch(robot, each) for each in supported(robot, SWITCHES)
    )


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
