"""The battery, the Wi-Fi signal and the announcements that wait."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import override

from homeassistant.components.sensor import (
    SensorDeviceClass,
    SensorEntity,
    SensorEntityDescription,
    SensorStateClass,
)
from homeassistant.const import PERCENTAGE, EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import RobotConfigEntry, RobotState
from .entity import RobotEntity, RobotEntityDescription, supported
from .robot import Feature
from .robot.models import WIFI_SIGNALS

PARALLEL_UPDATES = 0


@dataclass(frozen=True, kw_only=True)
class RobotSensorDescription(RobotEntityDescription, SensorEntityDescription):
    """How a sensor is read."""

    entity_category: EntityCategory = EntityCategory.DIAGNOSTIC
    read: Callable[[RobotState], int | str | None]


SENSORS = (
    RobotSensorDescription(
        key="battery",
        feature=Feature.STATUS,
        device_class=SensorDeviceClass.BATTERY,
        state_class=SensorStateClass.MEASUREMENT,
        native_unit_of_measurement=PERCENTAGE,
        read=lambda state: state.status.battery,
    ),
    RobotSensorDescription(
        key="wifi_signal",
        feature=Feature.STATUS,
        device_class=SensorDeviceClass.ENUM,
        options=list(WIFI_SIGNALS),
        read=lambda state: state.status.wifi_signal,
    ),
    RobotSensorDescription(key="waiting", read=lambda state: state.waiting),
)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: RobotConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the sensors."""
    coordinator = entry.runtime_data
    async_add_entities(
        RobotSensor(coordinator, each) for each in supported(coordinator, SENSORS)
    )


class RobotSensor(RobotEntity, SensorEntity):
    """A reading."""

    entity_description: RobotSensorDescription

    @property
    @override
    def native_value(self) -> int | str | None:
        return self.entity_description.read(self.coordinator.data)
