"""Presence, the link and the charger."""

from homeassistant.components.binary_sensor import (
    BinarySensorDeviceClass,
)
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import RobotConfigEntry
from .entity import RobotBinarySensor, RobotBinarySensorDescription, supported
from .parts import entities_of_parts, is_robot
from .robot import Feature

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
    entry: RobotConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the binary sensors."""
    async_add_entities(entities_of_parts(entry, "binary_sensors"))
    if not is_robot(entry):
        return
    coordinator = entry.runtime_data
    async_add_entities(
        RobotBinarySensor(coordinator, each)
        for each in supported(coordinator, DIAGNOSTICS)
    )
