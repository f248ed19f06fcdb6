"""Keeping what is typed into the list of facts out of the recorder."""

from collections.abc import Mapping
from typing import Any, cast

from homeassistant.components.todo import DOMAIN as TODO_DOMAIN
from homeassistant.const import ATTR_DOMAIN, ATTR_SERVICE_DATA, EVENT_CALL_SERVICE
from homeassistant.core import CALLBACK_TYPE, Event, callback
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.redact import async_redact_data
from homeassistant.helpers.target import (
    TargetSelection,
    async_extract_referenced_entity_ids,
)

_WORDS = ("item", "rename", "description")


@callback
def async_redact_calls(entity: Entity) -> CALLBACK_TYPE:
    """Blank the words in the events that announce actions on a to-do list.

    The recorder keeps those events, and the UI sends an item's text even to tick it.
    Listeners for one event type run before the recorder's. The action has its own copy.
    """

    @callback
    def is_todo(data: Mapping[str, Any]) -> bool:
        return bool(data.get(ATTR_DOMAIN) == TODO_DOMAIN)

    @callback
    def redact(event: Event) -> None:
        fields = event.data[ATTR_SERVICE_DATA]
        found = async_extract_referenced_entity_ids(
            entity.hass, TargetSelection(fields)
        )
        if entity.entity_id in found.referenced | found.indirectly_referenced:
            data = cast("dict[str, Any]", event.data)
            data[ATTR_SERVICE_DATA] = async_redact_data(fields, _WORDS)

    return entity.hass.bus.async_listen(EVENT_CALL_SERVICE, redact, is_todo)
