"""What an intent would touch, found without running it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, override

import probatio
from homeassistant.components import conversation
from homeassistant.const import (
    ATTR_DEVICE_CLASS,
    ATTR_ENTITY_ID,
    ATTR_GROUP_ENTITIES,
    STATE_UNAVAILABLE,
)
from homeassistant.core import Context, HomeAssistant, State
from homeassistant.helpers import intent

from ..const import DOMAIN
from .confirmation import Opening

# For each guarded domain: the verb to ask with, and the actions that need no yes.
GUARDED = {
    "lock": ("unlock", ("turn_on", "lock")),
    "cover": ("open", ("turn_off", "close_cover", "stop_cover")),
    "alarm_control_panel": ("disarm", ("alarm_arm_",)),
}
# A cover with no class may well be a garage door.
HARMLESS_COVERS = {"awning", "blind", "curtain", "damper", "shade", "shutter"}
GROUPING_DOMAINS = {"group", "cover", "lock"}
BUILT_IN_PREFIX = "Hass"


@dataclass(frozen=True, slots=True)
class Reach:
    """The exposed entities that an intent acts on, and the ways in that it opens."""

    states: list[State]
    openings: list[Opening]

    @property
    def unresponsive(self) -> list[str]:
        """Every name, if none can act. Home Assistant would report success."""
        dead = [each.name for each in self.states if each.state == STATE_UNAVAILABLE]
        return dead if len(dead) == len(self.states) else []


class _DryRun(intent.DynamicServiceIntentHandler):
    """Home Assistant's own matching for a handler, stopped short of any action."""

    def __init__(self, handler: intent.DynamicServiceIntentHandler) -> None:
        super().__init__(
            handler.intent_type,
            required_domains=handler.required_domains,
            required_features=handler.required_features,
            required_states=handler.required_states,
        )
        self._handler = handler

    @override
    def async_validate_slots(self, slots: dict[str, Any]) -> dict[str, Any]:
        return self._handler.async_validate_slots(slots)

    @override
    def get_domain_and_service(
        self, intent_obj: intent.Intent, state: State
    ) -> tuple[str, str]:
        return self._handler.get_domain_and_service(intent_obj, state)

    @override
    async def async_handle_states(
        self,
        intent_obj: intent.Intent,
        match_result: intent.MatchTargetsResult,
        match_constraints: intent.MatchTargetsConstraints,
        match_preferences: intent.MatchTargetsPreferences | None = None,
    ) -> intent.IntentResponse:
        response = intent_obj.create_response()
        response.async_set_states(match_result.states)
        return response


async def find_reach(
    hass: HomeAssistant, intent_type: str, values: dict[str, Any]
) -> Reach:
    """Return the reach, or raise the IntentError that running the intent would."""
    handlers = {each.intent_type: each for each in intent.async_get(hass)}
    if (handler := handlers.get(intent_type)) is None:
        raise intent.UnknownIntent(f"Unknown intent {intent_type}")
    if not isinstance(handler, intent.DynamicServiceIntentHandler):
        return _custom_reach(hass, intent_type, values)
    request = intent.Intent(
        hass,
        DOMAIN,
        intent_type,
        {slot: {"value": value} for slot, value in values.items()},
        None,
        Context(),
        hass.config.language,
        assistant=conversation.DOMAIN,
    )
    dry_run = _DryRun(handler)
    try:
        states = (await dry_run.async_handle(request)).matched_states
    except probatio.Invalid as error:
        # Some handlers, such as the one that mutes, fill in slots of their own.
        domains = handler.required_domains
        if domains and domains.isdisjoint({*GUARDED, *GROUPING_DOMAINS}):
            return Reach([], [])
        raise intent.InvalidSlotInfo(str(error)) from error
    # Other intents ignore a position, so it must not excuse them.
    if (
        intent_type == intent.INTENT_SET_POSITION
        and not request.slots["position"]["value"]
    ):
        return Reach(states, [])
    openings = [
        opening
        for state in states
        if (guarded := list(_guarded(hass, state, set())))
        for opening in _openings(
            guarded, dry_run.get_domain_and_service(request, state)[1]
        )
    ]
    return Reach(states, openings)


def exposed_matches(
    hass: HomeAssistant, values: dict[str, Any], domains: set[str] | None = None
) -> list[State]:
    """Return every exposed entity that the slots could mean."""

    def as_set(slot: str) -> set[str] | None:
        value = values.get(slot)
        return (
            {*map(str, value if isinstance(value, list) else [value])}
            if value
            else None
        )

    def as_text(slot: str) -> str | None:
        return str(values[slot]) if slot in values else None

    constraints = intent.MatchTargetsConstraints(
        name=as_text("name"),
        area_name=as_text("area"),
        floor_name=as_text("floor"),
        domains=as_set("domain") or domains,
        device_classes=as_set("device_class"),
        assistant=conversation.DOMAIN,
        allow_duplicate_names=True,
    )
    return intent.async_match_targets(hass, constraints).states


def _custom_reach(
    hass: HomeAssistant, intent_type: str, values: dict[str, Any]
) -> Reach:
    """Assume the worst of a user's own intent that names a guarded entity."""
    if intent_type.startswith(BUILT_IN_PREFIX) or not values.keys() & {
        "name",
        "domain",
    }:
        return Reach([], [])
    states = exposed_matches(hass, values)
    guarded = [each for state in states for each in _guarded(hass, state, set())]
    return Reach([], _openings(guarded, action=""))


def _guarded(hass: HomeAssistant, state: State, seen: set[str]) -> Iterator[State]:
    """Yield the entity, or the members of a group, that could let someone in."""
    seen.add(state.entity_id)
    attributes = state.attributes
    members = attributes.get(ATTR_ENTITY_ID) or attributes.get(ATTR_GROUP_ENTITIES)
    if state.domain in GROUPING_DOMAINS and isinstance(members, list | tuple):
        for entity_id in members:
            if entity_id not in seen and (member := hass.states.get(entity_id)):
                yield from _guarded(hass, member, seen)
    elif (
        state.domain in GUARDED
        and attributes.get(ATTR_DEVICE_CLASS) not in HARMLESS_COVERS
    ):
        yield state


def _openings(guarded: list[State], action: str) -> list[Opening]:
    return [
        Opening(verb, state.name, state.entity_id)
        for state in guarded
        for verb, harmless in [GUARDED[state.domain]]
        if not action.startswith(harmless)
    ]
