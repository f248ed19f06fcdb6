"""What the entities of a robot, and of a brain, have in common."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, override

from homeassistant.components.binary_sensor import (
    BinarySensorEntity,
    BinarySensorEntityDescription,
)
from homeassistant.components.sensor import SensorEntity, SensorEntityDescription
from homeassistant.helpers.device_registry import (
    DeviceEntryType,
    DeviceInfo,
)
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.entity import EntityDescription
from homeassistant.helpers.typing import StateType
from homeassistant.helpers.update_coordinator import CoordinatorEntity
from homeassistant.util.signal_type import SignalType

from .brain_coordinator import BrainCoordinator
from .const import DOMAIN
from .coordinator import RobotCoordinator
from .layer import Layer
from .robot import Feature


@dataclass(frozen=True, kw_only=True)
class RobotEntityDescription(EntityDescription):
    """An entity, and the hardware behind it."""

    # Without one, the entity is Home Assistant's own and works while the robot is away.
    feature: Feature | None = None
    # What it means nothing without, although it works while the robot is away.
    only_with: Feature | None = None
    # Whether it only means something for a robot that stays connected.
    stays_connected: bool = False
    # Whose changes the entity shows, besides the robot's own.
    layer: Callable[[RobotCoordinator], Layer[Any]] | None = None


def supported[D: RobotEntityDescription](
    coordinator: RobotCoordinator, descriptions: Iterable[D]
) -> list[D]:
    """Leave out what this robot can never serve."""
    features = {None, *coordinator.profile.features}
    stays = coordinator.profile.firmware.stays_connected
    return [
        each
        for each in descriptions
        if {each.feature, each.only_with} <= features
        and (stays or not each.stays_connected)
    ]


class RobotEntity(CoordinatorEntity[RobotCoordinator]):
    """An entity of a robot."""

    _attr_has_entity_name = True
    _needs_robot = False

    def __init__(
        self, coordinator: RobotCoordinator, description: EntityDescription
    ) -> None:
        super().__init__(coordinator)
        self.entity_description = description
        self._attr_device_info = coordinator.device_info
        self._attr_translation_key = description.key
        self._attr_unique_id = f"{coordinator.mac}-{description.key}"
        if isinstance(description, RobotEntityDescription):
            self._needs_robot = description.feature is not None

    @property
    @override
    def available(self) -> bool:
        # Being disconnected is normal for a factory robot.
        expected = (
            self._needs_robot and self.coordinator.profile.firmware.stays_connected
        )
        return self.coordinator.data.reachable or not expected

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        description = self.entity_description
        if isinstance(description, RobotEntityDescription) and description.layer:
            layer = description.layer(self.coordinator)
            self.async_on_remove(layer.async_add_listener(self.async_write_ha_state))

    def _follow[T](self, signal: SignalType[T], listener: Callable[[T], None]) -> None:
        """Listen to a signal for as long as the entity exists."""
        self.async_on_remove(async_dispatcher_connect(self.hass, signal, listener))


@dataclass(frozen=True, kw_only=True)
class RobotBinarySensorDescription(
    RobotEntityDescription, BinarySensorEntityDescription
):
    """How a binary sensor is read."""

    read: Callable[[RobotCoordinator], bool | None]


class RobotBinarySensor(RobotEntity, BinarySensorEntity):
    """Something that is so, or is not."""

    entity_description: RobotBinarySensorDescription

    @property
    @override
    def is_on(self) -> bool | None:
        return self.entity_description.read(self.coordinator)


@dataclass(frozen=True, kw_only=True)
class RobotSensorDescription(RobotEntityDescription, SensorEntityDescription):
    """How a sensor is read."""

    read: Callable[[RobotCoordinator], StateType | datetime]


class RobotSensor(RobotEntity, SensorEntity):
    """A reading."""

    entity_description: RobotSensorDescription

    @property
    @override
    def native_value(self) -> StateType | datetime:
        return self.entity_description.read(self.coordinator)


class BrainEntity(CoordinatorEntity[BrainCoordinator]):
    """An entity of a brain."""

    _attr_has_entity_name = True

    def __init__(self, coordinator: BrainCoordinator, key: str) -> None:
        super().__init__(coordinator)
        entry = coordinator.config_entry
        self._attr_device_info = DeviceInfo(
            entry_type=DeviceEntryType.SERVICE,
            identifiers={(DOMAIN, entry.entry_id)},
            name=entry.title,
            sw_version=coordinator.data.version,
        )
        self._attr_translation_key = key
        self._attr_unique_id = f"{entry.entry_id}-{key}"
