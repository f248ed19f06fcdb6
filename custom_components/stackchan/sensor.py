"""The battery, the Wi-Fi signal, waiting announcements and the brain's latency."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import override

from homeassistant.components.sensor import (
    SensorDeviceClass,
    SensorEntity,
    SensorEntityDescription,
    SensorStateClass,
)
from homeassistant.const import PERCENTAGE, EntityCategory, UnitOfTime
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import RobotConfigEntry, RobotState
from .entity import RobotEntity, RobotEntityDescription, supported
from .parts import entities_of_parts, is_robot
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
LATENCY = SensorEntityDescription(
    key="latency",
    device_class=SensorDeviceClass.DURATION,
    entity_category=EntityCategory.DIAGNOSTIC,
    native_unit_of_measurement=UnitOfTime.MILLISECONDS,
    state_class=SensorStateClass.MEASUREMENT,
    suggested_display_precision=0,
)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: RobotConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the sensors."""
    async_add_entities(entities_of_parts(entry, "sensors"))
    if not is_robot(entry):
        return
    coordinator = entry.runtime_data
    async_add_entities([LatencySensor(coordinator, LATENCY)])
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


class LatencySensor(RobotEntity, SensorEntity):
    """From the end of the last request to the reply's first sound, with its stages."""

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        self._follow(self.coordinator.signals.latency, self._measured)

    @callback
    def _measured(self, milliseconds: dict[str, int]) -> None:
        self._attr_native_value = milliseconds["total"]
        self._attr_extra_state_attributes = {
            f"{stage}_ms": value
            for stage, value in milliseconds.items()
            if stage != "total"
        }
        self.async_write_ha_state()
