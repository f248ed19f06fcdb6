"""Touches of the head, what the robot has said, and who chose its mode."""

from dataclasses import asdict
from typing import override

from homeassistant.components.event import EventEntity, EventEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .body.decisions import ModeDecision
from .brain_coordinator import BrainConfigEntry, BrainCoordinator
from .coordinator import RobotConfigEntry
from .entity import RobotEntity
from .life import entities as life
from .reflexes import entities as reflexes
from .robot import Feature
from .sight import entities as sight
from .signals import Said, Touch, TouchKind, Waited

PARALLEL_UPDATES = 0

TOUCH = EventEntityDescription(key="touch", event_types=list(TouchKind))
REPLY = EventEntityDescription(key="reply", event_types=["spoken", "silent"])
WAITED = EventEntityDescription(
    key="announcement", event_types=["delivered", "expired"]
)
DECISION = EventEntityDescription(
    key="mode_decision",
    entity_category=EntityCategory.DIAGNOSTIC,
    event_types=["changed", "refused", "turn"],
)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: RobotConfigEntry | BrainConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the event entities."""
    coordinator = entry.runtime_data
    if isinstance(coordinator, BrainCoordinator):
        async_add_entities(life.brain_events(coordinator))
        return
    async_add_entities([*reflexes.events(coordinator), *sight.events(coordinator)])
    async_add_entities(
        [
            ReplyEvent(coordinator, REPLY),
            AnnouncementEvent(coordinator, WAITED),
            DecisionEvent(coordinator, DECISION),
        ]
    )
    if Feature.TOUCH in coordinator.profile.features:
        async_add_entities([TouchEvent(coordinator, TOUCH)])


class TouchEvent(RobotEntity, EventEntity):
    """Fires when a hand leaves the head.

    It is never unavailable: coming back would look like a touch to a state trigger.
    """

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        self._follow(self.coordinator.signals.touch, self._touched)

    @callback
    def _touched(self, touch: Touch) -> None:
        self._trigger_event(touch.kind.value, {"duration_ms": touch.duration_ms})
        self.async_write_ha_state()


class ReplyEvent(RobotEntity, EventEntity):
    """Fires with the text of each reply and announcement, which is never recorded."""

    _unrecorded_attributes = frozenset({"text"})

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        self._follow(self.coordinator.signals.said, self._said)

    @callback
    def _said(self, said: Said) -> None:
        self._trigger_event("spoken" if said.aloud else "silent", {"text": said.text})
        self.async_write_ha_state()


class AnnouncementEvent(RobotEntity, EventEntity):
    """Fires when an announcement has stopped waiting, one way or the other."""

    _unrecorded_attributes = frozenset({"text"})

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        self._follow(self.coordinator.signals.waited, self._waited)

    @callback
    def _waited(self, waited: Waited) -> None:
        outcome = "delivered" if waited.delivered else "expired"
        self._trigger_event(outcome, {"text": waited.text})
        self.async_write_ha_state()


class DecisionEvent(RobotEntity, EventEntity):
    """Fires for each choice of a mode, so that history shows who chose what."""

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        self._follow(self.coordinator.signals.decision, self._decided)

    @callback
    def _decided(self, decision: ModeDecision) -> None:
        details = asdict(decision)
        self._trigger_event(details.pop("outcome"), details)
        self.async_write_ha_state()
