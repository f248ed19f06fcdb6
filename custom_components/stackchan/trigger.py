"""Triggers for touch, arrival, guests, sleep and replies.

Home Assistant's entity triggers ignore `unknown`, which for presence and guests is an
everyday state: it is what a robot without sight says.
"""

from datetime import datetime, timedelta
from typing import Any, ClassVar, override

import probatio
from homeassistant.components.event import ATTR_EVENT_TYPE
from homeassistant.const import (
    ATTR_ENTITY_ID,
    CONF_OPTIONS,
    CONF_TARGET,
    STATE_OFF,
    STATE_ON,
    STATE_UNAVAILABLE,
    STATE_UNKNOWN,
)
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, State, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.target import (
    TargetStateChangedData,
    async_track_target_selector_state_change_event,
)
from homeassistant.helpers.trigger import (
    Trigger,
    TriggerActionRunner,
    TriggerConfig,
    TriggerNotTriggeredReporter,
)
from homeassistant.helpers.typing import ConfigType

from .signals import TouchKind
from .targets import siblings

# Someone who is noticed sooner after the robot could not tell was probably there.
MIN_UNKNOWN_ABSENCE = timedelta(minutes=10)


class RobotTrigger(Trigger):
    """Follows one entity of each targeted robot, except as it comes and goes."""

    key: ClassVar[str]
    fields: ClassVar[dict[Any, Any]] = {}

    @classmethod
    @override
    async def async_validate_config(
        cls, hass: HomeAssistant, config: ConfigType
    ) -> ConfigType:
        schema = {
            probatio.Required(CONF_TARGET): cv.TARGET_FIELDS,
            probatio.Required(CONF_OPTIONS, default={}): cls.fields,
        }
        return dict(probatio.Schema(schema)(config))

    def __init__(self, hass: HomeAssistant, config: TriggerConfig) -> None:
        super().__init__(hass, config)
        self._target = config.target or {}
        self._options = config.options or {}

    def fires(self, old: State, new: State) -> bool:
        """Judge a change of state."""
        raise NotImplementedError

    @override
    async def async_attach_runner(
        self,
        run_action: TriggerActionRunner,
        did_not_trigger: TriggerNotTriggeredReporter | None = None,
    ) -> CALLBACK_TYPE:
        @callback
        def changed(change: TargetStateChangedData) -> None:
            event = change.state_change_event
            entity_id = event.data[ATTR_ENTITY_ID]
            old, new = event.data["old_state"], event.data["new_state"]
            if not old or not new or STATE_UNAVAILABLE in {old.state, new.state}:
                self.forget(entity_id)
            elif old.state != new.state and self.fires(old, new):
                details = {
                    ATTR_ENTITY_ID: entity_id,
                    "from_state": old,
                    "to_state": new,
                }
                run_action(details, f"state of {entity_id}", event.context)

        return await async_track_target_selector_state_change_event(
            self._hass,
            self._target,
            changed,
            lambda entity_ids: siblings(self._hass, entity_ids, self.key),
        )

    def forget(self, entity_id: str) -> None:
        """Drop what was known of a robot that has been unloaded."""


class EventTrigger(RobotTrigger):
    """Fires for the kinds of event that its one option lists, or else for all."""

    @override
    def fires(self, old: State, new: State) -> bool:
        kinds = next(iter(self._options.values()), None)
        return not kinds or new.attributes.get(ATTR_EVENT_TYPE) in kinds


def _some_of(*kinds: str) -> probatio.All[Any]:
    return probatio.All(probatio.EnsureList(), [probatio.In(kinds)])


class Touched(EventTrigger):
    """A hand has left the head."""

    key = "touch"
    fields: ClassVar = {probatio.Optional("kind"): _some_of(*map(str, TouchKind))}


class Replied(EventTrigger):
    """The robot has spoken or shown some words."""

    key = "reply"
    fields: ClassVar = {probatio.Optional("delivery"): _some_of("spoken", "silent")}


class Arrived(RobotTrigger):
    """Someone is noticed after a time in which nobody was."""

    key = "presence"
    fields: ClassVar = {
        probatio.Optional("away_for", default=0): cv.positive_time_period
    }

    def __init__(self, hass: HomeAssistant, config: TriggerConfig) -> None:
        super().__init__(hass, config)
        self._unnoticed_since: dict[str, datetime] = {}

    @override
    def fires(self, old: State, new: State) -> bool:
        if old.state == STATE_ON:
            return False
        since = self._unnoticed_since.pop(old.entity_id, old.last_changed)
        if new.state != STATE_ON:
            self._unnoticed_since[old.entity_id] = since
            return False
        needed: timedelta = self._options["away_for"]
        if old.state == STATE_UNKNOWN:
            needed = max(needed, MIN_UNKNOWN_ABSENCE)
            # The guest sensor changes when a guest leaves and when sight comes back.
            # Whoever is noticed then has not just come in.
            for guest in siblings(self._hass, [old.entity_id], "guest"):
                if state := self._hass.states.get(guest):
                    since = max(since, state.last_changed)
        return new.last_changed - since >= needed

    @override
    def forget(self, entity_id: str) -> None:
        self._unnoticed_since.pop(entity_id, None)


class Left(RobotTrigger):
    """The camera finds nobody, where someone was the last time it could tell."""

    key = "presence"

    def __init__(self, hass: HomeAssistant, config: TriggerConfig) -> None:
        super().__init__(hass, config)
        self._last_known: dict[str, str] = {}

    @override
    def fires(self, old: State, new: State) -> bool:
        if old.state != STATE_UNKNOWN:
            self._last_known[old.entity_id] = old.state
        was_there = self._last_known.get(old.entity_id) == STATE_ON
        return was_there and new.state == STATE_OFF

    @override
    def forget(self, entity_id: str) -> None:
        self._last_known.pop(entity_id, None)


def _edge(sensor: str, *, rising: bool) -> type[Trigger]:
    class Edge(RobotTrigger):
        key = sensor

        @override
        def fires(self, old: State, new: State) -> bool:
            return (new if rising else old).state == STATE_ON

    return Edge


TRIGGERS: dict[str, type[Trigger]] = {
    "touched": Touched,
    "replied": Replied,
    "arrived": Arrived,
    "left": Left,
    "guest_arrived": _edge("guest", rising=True),
    "guest_left": _edge("guest", rising=False),
    "fell_asleep": _edge("asleep", rising=True),
    "woke_up": _edge("asleep", rising=False),
}


async def async_get_triggers(hass: HomeAssistant) -> dict[str, type[Trigger]]:
    """Return the triggers."""
    return TRIGGERS
