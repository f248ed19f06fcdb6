"""Keeping the words that our actions and entities are given out of the recorder."""

from collections.abc import Mapping
from typing import Any, cast

from homeassistant.const import (
    ATTR_DOMAIN,
    ATTR_ENTITY_ID,
    ATTR_SERVICE_DATA,
    ENTITY_MATCH_ALL,
    EVENT_CALL_SERVICE,
    Platform,
)
from homeassistant.core import Context, Event, HomeAssistant, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.redact import async_redact_data
from homeassistant.helpers.target import (
    TargetSelection,
    async_extract_referenced_entity_ids,
)

from .const import DOMAIN

_WORDS = {
    DOMAIN: ("message", "question", "name"),
    Platform.ASSIST_SATELLITE: ("message", "start_message", "question"),
    Platform.NOTIFY: ("message", "title"),
    Platform.TODO: ("item", "rename", "description"),
    Platform.TTS: ("message",),
    # Speech is a media source whose id holds the words.
    Platform.MEDIA_PLAYER: ("media_content_id", "media"),
}


class Unrecorded(Context):
    """The context of an action that we call with someone's words."""


@callback
def async_redact_calls(hass: HomeAssistant) -> None:
    """Blank the words in the events that announce such actions.

    The recorder keeps those events. Listeners for one event type run before its own,
    and the action has a copy of the data.
    """

    @callback
    def may_hold_words(data: Mapping[str, Any]) -> bool:
        return data.get(ATTR_DOMAIN) in _WORDS

    @callback
    def redact(event: Event) -> None:
        domain, fields = event.data[ATTR_DOMAIN], event.data[ATTR_SERVICE_DATA]
        ours = domain == DOMAIN or isinstance(event.context, Unrecorded)
        if ours or _reaches_our_entity(hass, fields):
            data = cast("dict[str, Any]", event.data)
            data[ATTR_SERVICE_DATA] = async_redact_data(fields, _WORDS[domain])

    hass.bus.async_listen(EVENT_CALL_SERVICE, redact, may_hold_words)


def _reaches_our_entity(hass: HomeAssistant, fields: dict[str, Any]) -> bool:
    if speakers := fields.get("media_player_entity_id"):
        fields = {ATTR_ENTITY_ID: speakers}
    if fields.get(ATTR_ENTITY_ID) == ENTITY_MATCH_ALL:
        return True
    found = async_extract_referenced_entity_ids(hass, TargetSelection(fields))
    entries = map(
        er.async_get(hass).async_get, found.referenced | found.indirectly_referenced
    )
    return any(entry and entry.platform == DOMAIN for entry in entries)
