"""Presence, the link and the charger."""

from homeassistant.components.binary_sensor import (
    BinarySensorDeviceClass,
)
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .brain_coordinator import BrainConfigEntry, BrainCoordinator
from .coordinator import RobotConfigEntry
from .entity import RobotBinarySensor, RobotBinarySensorDescription, supported
from .memory import entities as memory
from .reflexes import entities as reflexes
from .robot import Feature
from .sight import entities as sight

PARALLEL_UPDATES = 0


DIAGNOSTICS = (
    RobotBinarySensorDescription(
        key="connected",
        device_class=BinarySensorDeviceClass.CONNECTIVITY,
        entity_category=EntityCategory.DIAGNOSTIC,
        read=lambda robot: robot.data.reachable,
    ),
    RobotBinarySensorDescription(
        key="away",
        entity_category=EntityCategory.DIAGNOSTIC,
        layer=lambda robot: robot.outing,
        read=lambda robot: robot.outing.data,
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
    entry: RobotConfigEntry | BrainConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the binary sensors."""
    coordinator = entry.runtime_data
    if isinstance(coordinator, BrainCoordinator):
        async_add_entities(memory.brain_binary_sensors(coordinator))
        return
    async_add_entities(
        [*reflexes.binary_sensors(coordinator), *sight.binary_sensors(coordinator)]
    )
    async_add_entities(
        RobotBinarySensor(coordinator, each)
        for each in supported(coordinator, DIAGNOSTICS)
    )
