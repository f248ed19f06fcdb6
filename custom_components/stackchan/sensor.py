"""The battery, the Wi-Fi signal, waiting announcements and the brain's latency."""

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

from .avatars import entities as avatars
from .brain_coordinator import BrainConfigEntry, BrainCoordinator
from .coordinator import RobotConfigEntry
from .entity import RobotEntity, RobotSensor, RobotSensorDescription, supported
from .life import entities as life
from .memory import entities as memory
from .reflexes import entities as reflexes
from .robot import Feature
from .robot.models import WIFI_SIGNALS
from .sight import entities as sight

PARALLEL_UPDATES = 0


SENSORS = (
    RobotSensorDescription(
        key="battery",
        feature=Feature.STATUS,
        device_class=SensorDeviceClass.BATTERY,
        state_class=SensorStateClass.MEASUREMENT,
        native_unit_of_measurement=PERCENTAGE,
        entity_category=EntityCategory.DIAGNOSTIC,
        read=lambda robot: robot.data.status.battery,
    ),
    RobotSensorDescription(
        key="wifi_signal",
        feature=Feature.STATUS,
        device_class=SensorDeviceClass.ENUM,
        options=list(WIFI_SIGNALS),
        entity_category=EntityCategory.DIAGNOSTIC,
        read=lambda robot: robot.data.status.wifi_signal,
    ),
    RobotSensorDescription(
        key="waiting",
        entity_category=EntityCategory.DIAGNOSTIC,
        read=lambda robot: robot.data.waiting,
    ),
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
    entry: RobotConfigEntry | BrainConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the sensors."""
    coordinator = entry.runtime_data
    if isinstance(coordinator, BrainCoordinator):
        async_add_entities(
            [*life.brain_sensors(coordinator), *memory.brain_sensors(coordinator)]
        )
        return
    async_add_entities(
        [
            *avatars.sensors(coordinator),
            *reflexes.sensors(coordinator),
            *sight.sensors(coordinator),
        ]
    )
    async_add_entities([LatencySensor(coordinator, LATENCY)])
    async_add_entities(
        RobotSensor(coordinator, each) for each in supported(coordinator, SENSORS)
    )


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
