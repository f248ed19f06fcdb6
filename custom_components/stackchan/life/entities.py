"""A robot's two switches, and the brain's mood, bond and routine."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, override

from homeassistant.components.event import EventEntity
from homeassistant.components.sensor import (
    SensorDeviceClass,
    SensorEntity,
    SensorEntityDescription,
)
from homeassistant.components.switch import SwitchEntity, SwitchEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import callback

from ..brain.life import MILESTONES, MOODS, STAGES, InnerState
from ..brain_coordinator import BrainCoordinator
from ..coordinator import RobotCoordinator
from ..entity import BrainEntity, RobotEntity, RobotEntityDescription


@dataclass(frozen=True, kw_only=True)
class ChoiceDescription(RobotEntityDescription, SwitchEntityDescription):
    """As a config entity it is not exposed to Assist, so no model can switch it."""

    entity_category: EntityCategory = EntityCategory.CONFIG


@dataclass(frozen=True, kw_only=True)
class LifeSensorDescription(SensorEntityDescription):
    """How a sensor is read, in a language."""

    read: Callable[[InnerState, str], str | None]
    attributes: Callable[[InnerState], dict[str, Any]] = lambda _state: {}


SENSORS = (
    LifeSensorDescription(
        key="mood",
        device_class=SensorDeviceClass.ENUM,
        options=list(MOODS),
        read=lambda state, _language: state.mood,
    ),
    LifeSensorDescription(
        key="bond",
        device_class=SensorDeviceClass.ENUM,
        options=list(STAGES),
        read=lambda state, _language: state.bond,
        attributes=lambda state: {"milestones": state.milestones},
    ),
    LifeSensorDescription(
        key="routine",
        entity_registry_enabled_default=False,
        read=lambda state, language: state.doing.get(
            language, next(iter(state.doing.values()), None)
        ),
    ),
)


def switches(robot: RobotCoordinator) -> list[SwitchEntity]:
    """Return the switches for reaching out and for child-safe talk."""
    return [
        ChoiceSwitch(robot, ChoiceDescription(key=key, layer=lambda each: each.life))
        for key in ("reach_out", "child_safe")
    ]


def brain_sensors(brain: BrainCoordinator) -> list[SensorEntity]:
    """Return the sensors of the one character that all robots share."""
    return [LifeSensor(brain, each) for each in SENSORS]


def brain_events(brain: BrainCoordinator) -> list[EventEntity]:
    """Return the event for the bond's milestones."""
    return [MilestoneEvent(brain, "milestone")]


class ChoiceSwitch(RobotEntity, SwitchEntity):
    """A switch whose key is the name of a choice."""

    @property
    @override
    def is_on(self) -> bool:
        return bool(getattr(self.coordinator.life.data, self.entity_description.key))

    @override
    async def async_turn_on(self, **kwargs: Any) -> None:
        await self.coordinator.life.async_choose(**{self.entity_description.key: True})

    @override
    async def async_turn_off(self, **kwargs: Any) -> None:
        await self.coordinator.life.async_choose(**{self.entity_description.key: False})


class LifeSensor(BrainEntity, SensorEntity):
    """Something about the character that changes seldom."""

    entity_description: LifeSensorDescription

    def __init__(
        self, brain: BrainCoordinator, description: LifeSensorDescription
    ) -> None:
        super().__init__(brain, description.key)
        self.entity_description = description

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        life = self.coordinator.life
        self.async_on_remove(life.async_add_listener(self.async_write_ha_state))

    @property
    @override
    def available(self) -> bool:
        return self.coordinator.life.data is not None

    @property
    @override
    def native_value(self) -> str | None:
        state, language = self.coordinator.life.data, self.hass.config.language[:2]
        return self.entity_description.read(state, language) if state else None

    @property
    @override
    def extra_state_attributes(self) -> dict[str, Any]:
        state = self.coordinator.life.data
        return self.entity_description.attributes(state) if state else {}


class MilestoneEvent(BrainEntity, EventEntity):
    """Fires for each milestone that is reached while Home Assistant runs."""

    _attr_event_types = list(MILESTONES)  # noqa: RUF012 - Home Assistant's own attribute
    _known: set[str] | None = None

    @property
    @override
    def available(self) -> bool:
        # Coming back would look like a milestone to a state trigger.
        return True

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        self.async_on_remove(self.coordinator.life.async_add_listener(self._compare))
        self._compare()

    @callback
    def _compare(self) -> None:
        if (state := self.coordinator.life.data) is None:
            return
        for name in state.milestones if self._known is not None else ():
            if name in MILESTONES and name not in (self._known or ()):
                self._trigger_event(name)
                self.async_write_ha_state()
        self._known = set(state.milestones)
