"""Presence, the link and the charger."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import override

from homeassistant.components.binary_sensor import (
    BinarySensorDeviceClass,
    BinarySensorEntity,
    BinarySensorEntityDescription,
)
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import RobotConfigEntry, RobotCoordinator
from .entity import RobotEntity, RobotEntityDescription, supported
from .robot import Feature

PARALLEL_UPDATES = 0


@dataclass(frozen=True, kw_only=True)
class RobotBinarySensorDescription(
    RobotEntityDescription, BinarySensorEntityDescription
):
    """How a binary sensor is read."""

    read: Callable[[RobotCoordinator], bool | None]


PRESENCE = RobotBinarySensorDescription(
    key="presence",
    device_class=BinarySensorDeviceClass.OCCUPANCY,
    read=lambda robot: robot.presence.data,
)
DIAGNOSTICS = (
    RobotBinarySensorDescription(
        key="connected",
        device_class=BinarySensorDeviceClass.CONNECTIVITY,
        entity_category=EntityCategory.DIAGNOSTIC,
        read=lambda robot: robot.data.reachable,
    ),
    RobotBinarySensorDescription(
        key="charging",
        feature=Feature.STATUS,
        device_class=BinarySensorDeviceClass.BATTERY_CHARGING,
        entity_category=EntityCategory.DIAGNOSTIC,
        read=lambda robot: robot.data.status.charging,
    ),
)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: RobotConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the binary sensors."""
    coordinator = entry.runtime_data
    diagnostics = supported(coordinator, DIAGNOSTICS)
    async_add_entities(
        [
            PresenceSensor(coordinator, PRESENCE),
            *(RobotBinarySensor(coordinator, each) for each in diagnostics),
        ]
    )


class RobotBinarySensor(RobotEntity, BinarySensorEntity):
    """Something that is so, or is not."""

    entity_description: RobotBinarySensorDescription

    @property
    @override
    def is_on(self) -> bool | None:
        return self.entity_description.read(self.coordinator)


class PresenceSensor(RobotBinarySensor):
    """It follows the presence reflex."""

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        presence = self.coordinator.presence
        self.async_on_remove(presence.async_add_listener(self.async_write_ha_state))
