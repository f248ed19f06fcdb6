"""What the reflexes show in Home Assistant, beside their settings."""

from datetime import datetime
from typing import Any, override

from homeassistant.components.binary_sensor import BinarySensorDeviceClass
from homeassistant.components.button import ButtonEntity, ButtonEntityDescription
from homeassistant.components.event import EventEntity, EventEntityDescription
from homeassistant.components.sensor import SensorDeviceClass, SensorEntity
from homeassistant.core import callback

from ..coordinator import RobotCoordinator
from ..entity import (
    RobotBinarySensor,
    RobotBinarySensorDescription,
    RobotEntity,
    RobotSensor,
    RobotSensorDescription,
    supported,
)
from ..robot import Feature

BINARY_SENSORS = (
    RobotBinarySensorDescription(
        key="asleep",
        stays_connected=True,
        layer=lambda robot: robot.reflexes.sleep,
        read=lambda robot: robot.reflexes.sleep.asleep,
    ),
    RobotBinarySensorDescription(
        key="shaking",
        feature=Feature.IMU,
        device_class=BinarySensorDeviceClass.VIBRATION,
        layer=lambda robot: robot.reflexes.shaking,
        read=lambda robot: robot.reflexes.shaking.data,
    ),
)
TASKS = RobotSensorDescription(
    key="tasks",
    stays_connected=True,
    device_class=SensorDeviceClass.ENUM,
    options=["idle", "working", "waiting"],
    layer=lambda robot: robot.reflexes.jobs,
    read=lambda robot: robot.reflexes.jobs.data.state,
)


def _next_end(robot: RobotCoordinator) -> datetime | None:
    ends = (timer.end for timer in robot.reflexes.timers.data.values())
    return min(filter(None, ends), default=None)


NEXT_TIMER = RobotSensorDescription(
    key="next_timer",
    device_class=SensorDeviceClass.TIMESTAMP,
    layer=lambda robot: robot.reflexes.timers,
    read=_next_end,
)


def binary_sensors(robot: RobotCoordinator) -> list[RobotBinarySensor]:
    """Return the sensors for sleep and shaking."""
    return [RobotBinarySensor(robot, each) for each in supported(robot, BINARY_SENSORS)]


def sensors(robot: RobotCoordinator) -> list[SensorEntity]:
    """Return the sensors for jobs and timers."""
    tasks = [RobotSensor(robot, each) for each in supported(robot, [TASKS])]
    return [*tasks, NextTimerSensor(robot, NEXT_TIMER)]


def events(robot: RobotCoordinator) -> list[EventEntity]:
    """Return the event of a timer's end."""
    description = EventEntityDescription(key="timer", event_types=["finished"])
    return [TimerEvent(robot, description)]


def buttons(robot: RobotCoordinator) -> list[ButtonEntity]:
    """Return the button that stands in for a pat."""
    return [SilenceButton(robot, ButtonEntityDescription(key="silence_timer"))]


class NextTimerSensor(RobotSensor):
    """When the next timer ends, with all of them. Their names are spoken words."""

    _unrecorded_attributes = frozenset({"timers"})

    @property
    @override
    def extra_state_attributes(self) -> dict[str, Any]:
        timers = self.coordinator.reflexes.timers.data.values()
        return {
            "timers": [
                {"name": each.name, "ends_at": each.end.isoformat()}
                if each.end
                else {"name": each.name, "paused_seconds": each.seconds_when_paused}
                for each in timers
            ]
        }


class TimerEvent(RobotEntity, EventEntity):
    """Fires when a timer ends, wherever it rings."""

    _unrecorded_attributes = frozenset({"name"})

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        self._follow(self.coordinator.signals.timer, self._finished)

    @callback
    def _finished(self, name: str | None) -> None:
        self._trigger_event("finished", {"name": name})
        self.async_write_ha_state()


class SilenceButton(RobotEntity, ButtonEntity):
    """Stops the ringing."""

    @override
    async def async_press(self) -> None:
        self.coordinator.reflexes.alarm.silence()
