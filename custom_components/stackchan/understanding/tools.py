"""Home Assistant's Assist API, as tools for the brain's model."""

import asyncio
import logging
from collections.abc import Mapping
from functools import partial
from time import monotonic
from typing import Any

import probatio
from homeassistant.components import conversation
from homeassistant.components.homeassistant.exposed_entities import (
    async_listen_entity_updates,
)
from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import Event, EventStateChangedData, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import intent, llm
from homeassistant.helpers.singleton import singleton
from homeassistant.util.event_type import EventType
from homeassistant.util.hass_dict import HassKey

from ..brain import Tool
from ..const import DOMAIN
from .caller import ACTION_SECONDS, Caller
from .deed import Answer
from .intents import DELAYED_COMMAND
from .replies import reply
from .spelling import Language
from .targets import find_reach

_LOGGER = logging.getLogger(__name__)

# Any integration may add tools, and no event says so.
FRESH_SECONDS = 300.0
MAX_OFFERS = 32
REGISTRY_EVENTS: tuple[EventType[Any], ...] = (
    ar.EVENT_AREA_REGISTRY_UPDATED,
    dr.EVENT_DEVICE_REGISTRY_UPDATED,
    er.EVENT_ENTITY_REGISTRY_UPDATED,
    fr.EVENT_FLOOR_REGISTRY_UPDATED,
)
PRIVACY_SWITCHES = {"force_guest", "privacy", "sight"}
HELD = (
    "Not done: only the user can confirm this, in their next words. Do not call the"
    " tool again. Reply with exactly the question, and nothing else."
)

type Result = dict[str, Any]


class Offer:
    """The tools and the overview of the house, for one device and language."""

    def __init__(self, api: llm.APIInstance) -> None:
        self.instructions = api.api_prompt
        self.tools = tuple(_describe(tool, api) for tool in api.tools)
        self.by_name = {tool.name: tool for tool in api.tools}
        self.stale_at = monotonic() + FRESH_SECONDS


type Offers = dict[tuple[str | None, str], Offer]
OFFERS: HassKey[Offers] = HassKey(f"{DOMAIN}_offers")


async def offer(hass: HomeAssistant, caller: Caller) -> Offer:
    """Return what a model may use. It holds no state, so it rarely changes."""
    offers, key = _offers(hass), (caller.device_id, caller.language)
    if (known := offers.get(key)) and monotonic() < known.stale_at:
        return known
    api = await llm.async_get_api(hass, llm.LLM_API_ASSIST, caller.llm_context)
    if len(offers) >= MAX_OFFERS:
        offers.clear()
    made = offers[key] = Offer(api)
    return made


async def run_tool(
    hass: HomeAssistant, caller: Caller, name: str, arguments: Mapping[str, Any]
) -> Result:
    """Run an offered tool, or hold it for a yes. A failure is a result too."""
    if (tool := (await offer(hass, caller)).by_name.get(name)) is None:
        return {"error": "There is no such tool"}
    if not isinstance(tool, llm.IntentTool):
        return await _call(hass, caller, tool, dict(arguments))
    given = {
        slot: value
        for slot, value in arguments.items()
        if not intent.is_blank_slot_value(value) and not slot.startswith("preferred_")
    }
    if DELAYED_COMMAND in given:
        return {"error": "A timer cannot run a command"}
    return await _call_or_hold(hass, caller, tool, given)


async def _call_or_hold(
    hass: HomeAssistant, caller: Caller, tool: llm.IntentTool, given: dict[str, Any]
) -> Result:
    try:
        slots = given | caller.preferences(hass, as_tool=True)
        reach = await find_reach(hass, tool.intent_type, slots)
    except intent.IntentError as error:
        return _error(error)
    if any(_guards_privacy(hass, state.entity_id) for state in reach.states):
        return {"error": "Only a person can change this, in Home Assistant"}
    if reach.unresponsive:
        return {"error": "Unavailable", "names": reach.unresponsive}
    if not reach.openings:
        return await _call(hass, caller, tool, given)
    language = Language.nearest(caller.language)
    deed = partial(_call_confirmed, hass, caller, tool, given)
    if (question := caller.confirmation.hold(reach.openings, deed, language)) is None:
        return {"error": "Too many actions are waiting for the user's yes"}
    return {"success": False, "instruction": HELD, "question": question}


def _guards_privacy(hass: HomeAssistant, entity_id: str) -> bool:
    """Whether it is a switch that stays out of reach even if the user exposes it."""
    entry = er.async_get(hass).async_get(entity_id)
    return bool(
        entry and entry.platform == DOMAIN and entry.translation_key in PRIVACY_SWITCHES
    )


async def _call_confirmed(
    hass: HomeAssistant, caller: Caller, tool: llm.Tool, arguments: dict[str, Any]
) -> Answer:
    result = await _call(hass, caller, tool, arguments)
    done = "error" not in result and not result.get("data", {}).get("failed")
    text = reply("done" if done else "failed", Language.nearest(caller.language))
    return Answer(text, understood=done)


async def _call(
    hass: HomeAssistant, caller: Caller, tool: llm.Tool, arguments: dict[str, Any]
) -> Result:
    try:
        async with asyncio.timeout(ACTION_SECONDS):
            result = await tool.async_call(
                hass, llm.ToolInput(tool.name, arguments), caller.llm_context
            )
    except (HomeAssistantError, probatio.Invalid, TimeoutError) as error:
        return _error(error)
    except Exception as error:  # noqa: BLE001 - any integration may supply a tool
        # Its message may quote the user.
        _LOGGER.warning("The tool %s raised %s", tool.name, type(error).__name__)
        return _error(error)
    if not isinstance(result, llm.ToolResult):
        return result
    return {"error": result.data} if result.error else result.data


def _error(error: Exception) -> Result:
    return {"error": type(error).__name__, "error_text": str(error)}


def _describe(tool: llm.Tool, api: llm.APIInstance) -> Tool:
    schema = probatio.to_openapi(
        tool.parameters,
        custom_serializer=api.custom_serializer,
        openapi_version="3.1.0",
    )
    schema.get("properties", {}).pop(DELAYED_COMMAND, None)
    return Tool(tool.name, tool.description or "", schema)


@singleton(OFFERS)
def _offers(hass: HomeAssistant) -> Offers:
    """Return the cache, which empties itself when the house changes."""
    offers: Offers = {}

    @callback
    def clear(_event: Event[Any] | None = None) -> None:
        offers.clear()

    @callback
    def comes_or_goes(data: EventStateChangedData) -> bool:
        old, new = data["old_state"], data["new_state"]
        return old is None or new is None or old.name != new.name

    for event_type in REGISTRY_EVENTS:
        hass.bus.async_listen(event_type, clear)
    hass.bus.async_listen(EVENT_STATE_CHANGED, clear, event_filter=comes_or_goes)
    async_listen_entity_updates(hass, conversation.DOMAIN, clear)
    return offers
