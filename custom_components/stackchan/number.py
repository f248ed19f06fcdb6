"""The head's angles, the screen's brightness and the time to fall asleep."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import override

from homeassistant.components.number import (
    NumberEntity,
    NumberEntityDescription,
    NumberMode,
)
from homeassistant.const import DEGREE, PERCENTAGE, EntityCategory, UnitOfTime
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import RobotConfigEntry, RobotCoordinator
from .entity import RobotEntity, RobotEntityDescription, supported
from .robot import PITCH_RANGE, YAW_RANGE, Feature

PARALLEL_UPDATES = 0


@dataclass(frozen=True, kw_only=True)
class RobotNumberDescription(RobotEntityDescription, NumberEntityDescription):
    """How a number is read and set."""

    read: Callable[[RobotCoordinator], int | None]
    write: Callable[[RobotCoordinator, int], Awaitable[None]]


NUMBERS = (
    RobotNumberDescription(
        key="head_yaw",
        feature=Feature.HEAD,
        native_min_value=YAW_RANGE[0],
        native_max_value=YAW_RANGE[1],
        native_unit_of_measurement=DEGREE,
        read=lambda robot: robot.pose.yaw,
        write=lambda robot, value: robot.async_look(yaw=value),
    ),
    RobotNumberDescription(
        key="head_pitch",
        feature=Feature.HEAD,
        native_min_value=PITCH_RANGE[0],
        native_max_value=PITCH_RANGE[1],
        native_unit_of_measurement=DEGREE,
        read=lambda robot: robot.pose.pitch,
        write=lambda robot, value: robot.async_look(pitch=value),
    ),
    RobotNumberDescription(
        key="brightness",
        feature=Feature.BRIGHTNESS,
        entity_category=EntityCategory.CONFIG,
        native_unit_of_measurement=PERCENTAGE,
        read=lambda robot: robot.data.brightness,
        write=lambda robot, value: robot.async_change(unsent_brightness=value),
    ),
    RobotNumberDescription(
        key="sleep_after",
        stays_connected=True,
        entity_category=EntityCategory.CONFIG,
        mode=NumberMode.BOX,
        native_max_value=720,
        native_unit_of_measurement=UnitOfTime.MINUTES,
        read=lambda robot: robot.data.settings.sleep_minutes,
        write=lambda robot, value: robot.async_change(sleep_minutes=value),
    ),
)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: RobotConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the numbers."""
    coordinator = entry.runtime_data
    async_add_entities(
        RobotNumber(coordinator, each) for each in supported(coordinator, NUMBERS)
    )


class RobotNumber(RobotEntity, NumberEntity):
    """A whole number that the robot follows."""

    entity_description: RobotNumberDescription

    @property
    @override
    def native_value(self) -> int | None:
        return self.entity_description.read(self.coordinator)

    @override
    async def async_set_native_value(self, value: float) -> None:
        await self.entity_description.write(self.coordinator, round(value))
