"""Conditions on presence, guests, sleep, sound, and recent touches and replies."""

from datetime import timedelta
from typing import ClassVar, override

import probatio
from homeassistant.const import (
    CONF_OPTIONS,
    CONF_TARGET,
    STATE_OFF,
    STATE_ON,
    Platform,
)
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.automation import DomainSpec
from homeassistant.helpers.condition import (
    Condition,
    ConditionConfig,
    EntityConditionBase,
)
from homeassistant.util import dt as dt_util

from .body import Policy, SceneMode
from .targets import siblings

AUDIBLE_MODES = [mode.value for mode in SceneMode if Policy(mode).may_sound]


class RobotCondition(EntityConditionBase):
    """Reads one entity of each targeted robot."""

    key: ClassVar[str]
    _domain_specs = dict.fromkeys(
        (Platform.BINARY_SENSOR, Platform.EVENT, Platform.SELECT), DomainSpec()
    )

    @override
    def entity_filter(self, entities: set[str]) -> set[str]:
        return siblings(self._hass, entities, self.key)

    @override
    def _should_include(self, _state: State) -> bool:
        # Or else "all of them" would hold for robots that cannot tell.
        return True


def _is(entity: str, *states: str) -> type[Condition]:
    class Is(RobotCondition):
        key = entity

        @override
        def is_valid_state(self, entity_state: State) -> bool:
            return entity_state.state in states

    return Is


def _lately(entity: str) -> type[Condition]:
    class Lately(RobotCondition):
        key = entity
        _schema = probatio.Schema(
            {
                probatio.Required(CONF_TARGET): cv.TARGET_FIELDS,
                probatio.Required(CONF_OPTIONS, default={}): {
                    probatio.Required("behavior", default="any"): probatio.In(
                        ["any", "all"]
                    ),
                    probatio.Required("within", default=300): cv.positive_time_period,
                },
            }
        )

        def __init__(self, hass: HomeAssistant, config: ConditionConfig) -> None:
            super().__init__(hass, config)
            self._within: timedelta = (config.options or {})["within"]

        @override
        def is_valid_state(self, entity_state: State) -> bool:
            happened = dt_util.parse_datetime(entity_state.state)
            return happened is not None and dt_util.utcnow() - happened <= self._within

    return Lately


CONDITIONS = {
    "is_present": _is("presence", STATE_ON),
    "has_guest": _is("guest", STATE_ON),
    "sees_no_guest": _is("guest", STATE_OFF),
    "is_asleep": _is("asleep", STATE_ON),
    "may_speak": _is("scene_mode", *AUDIBLE_MODES),
    "was_touched": _lately("touch"),
    "has_replied": _lately("reply"),
}


async def async_get_conditions(hass: HomeAssistant) -> dict[str, type[Condition]]:
    """Return the conditions."""
    return CONDITIONS
