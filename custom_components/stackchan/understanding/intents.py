"""Home Assistant's sentence triggers and intents: recognised now, carried out later."""

import asyncio
from functools import partial
from typing import Any, cast

from hassil.recognize import RecognizeResult
from homeassistant.components import conversation
from homeassistant.components.conversation.default_agent import DefaultAgent
from homeassistant.components.intent import async_device_supports_timers
from homeassistant.core import HomeAssistant
from homeassistant.helpers import intent

from ..const import DOMAIN
from .caller import ACTION_SECONDS, Caller
from .confirmation import Confirmation
from .deed import Answer, Deed, Finished
from .replies import listed, reply
from .spelling import Language
from .targets import Reach, exposed_matches, find_reach

MAX_SENTENCE_CHARACTERS = 300
# "Play a game with me" is no search for music, and "hello" deserves a character.
LEFT_TO_THE_MODEL = {"HassMediaSearchAndPlay", intent.INTENT_RESPOND}
DELAYED_COMMAND = "conversation_command"
CLOCK = {intent.INTENT_GET_CURRENT_DATE, intent.INTENT_GET_CURRENT_TIME}
ON_ONE_THING = {intent.INTENT_GET_STATE, intent.INTENT_TURN_OFF, intent.INTENT_TURN_ON}
# These find their own targets, so only the domains that could serve them are known.
SELF_TARGETING = {
    "HassClimateSetTemperature": {"climate"},
    intent.INTENT_GET_STATE: None,
    intent.INTENT_GET_TEMPERATURE: {"climate", "sensor"},
    "HassGetWeather": {"weather"},
}

type Reading = tuple[str, dict[str, Any]]


async def warm_up(hass: HomeAssistant, language: str) -> None:
    """Load a language's sentences, which are parsed when they are first tried."""
    await _choose(hass, Caller(language, Confirmation()), DOMAIN)


async def recognise(hass: HomeAssistant, caller: Caller, text: str) -> Deed | None:
    """Return the deed for a sentence that Home Assistant can serve by itself."""
    if len(text) > MAX_SENTENCE_CHARACTERS:
        return None
    if await _agent(hass).async_recognize_sentence_trigger(caller.saying(text)):
        return partial(_run_trigger, hass, caller, text)
    if (choice := await _choose(hass, caller, text)) is None:
        return None
    (name, values), _ = choice
    deed = partial(_run_or_hold, hass, caller, text)
    # "Turn off the lights" may go on to name a room, and a timer to add seconds.
    return (
        Finished(deed)
        if name in CLOCK or (name in ON_ONE_THING and "name" in values)
        else deed
    )


def _agent(hass: HomeAssistant) -> DefaultAgent:
    return cast("DefaultAgent", conversation.async_get_agent(hass))


def _scratch_log(hass: HomeAssistant) -> conversation.ChatLog:
    """Return a chat log that no session keeps."""
    return conversation.ChatLog(hass, DOMAIN)


def _read(result: RecognizeResult) -> Reading:
    return result.intent.name, {each.name: each.value for each in result.entities_list}


async def _choose(
    hass: HomeAssistant, caller: Caller, text: str
) -> tuple[Reading, Reach] | None:
    """Return the first reading of the sentence that has something to act on."""
    readings: list[Reading] = []

    def note_and_refuse(result: RecognizeResult) -> bool:
        readings.append(_read(result))
        return True

    await conversation.async_handle_intents(
        hass, caller.saying(text), _scratch_log(hass), intent_filter=note_and_refuse
    )
    for name, values in readings:
        if await _can_serve(hass, caller, name, values):
            slots = values | caller.preferences(hass, as_tool=False)
            try:
                return (name, values), await find_reach(hass, name, slots)
            except intent.IntentError:
                continue
    return None


async def _can_serve(
    hass: HomeAssistant, caller: Caller, name: str, values: dict[str, Any]
) -> bool:
    if DELAYED_COMMAND in values:
        # Nobody will be there to ask when the time is up.
        later = await _choose(hass, caller, values[DELAYED_COMMAND])
        return later is not None and not later[1].openings
    if name in SELF_TARGETING:
        return bool(exposed_matches(hass, values, SELF_TARGETING[name]))
    if name == intent.INTENT_START_TIMER:
        return async_device_supports_timers(hass, caller.device_id or "")
    return name not in LEFT_TO_THE_MODEL


async def _run_trigger(hass: HomeAssistant, caller: Caller, text: str) -> Answer:
    try:
        async with asyncio.timeout(ACTION_SECONDS):
            speech = await conversation.async_handle_sentence_triggers(
                hass, caller.saying(text), _scratch_log(hass)
            )
    except TimeoutError:
        speech = None
    if speech is None:
        return _failure(caller)
    return Answer(speech, expects_answer=speech.rstrip().endswith(("?", "？")))


async def _run_or_hold(hass: HomeAssistant, caller: Caller, text: str) -> Answer:
    # The house may have changed since the draft. The sentence's match is cached.
    if (choice := await _choose(hass, caller, text)) is None:
        return _failure(caller)
    reading, reach = choice
    language = Language.nearest(caller.language)
    if reach.unresponsive:
        return _failure(caller, reach.unresponsive)
    run = partial(_run_intent, hass, caller, text, reading)
    if not reach.openings:
        return await run()
    caller.confirmation.hold(reach.openings, run, language)
    return Answer(caller.confirmation.ask() or "", expects_answer=True)


async def _run_intent(
    hass: HomeAssistant, caller: Caller, text: str, reading: Reading
) -> Answer:
    try:
        async with asyncio.timeout(ACTION_SECONDS):
            response = await conversation.async_handle_intents(
                hass,
                caller.saying(text),
                _scratch_log(hass),
                # Only the reading that was checked may run.
                intent_filter=lambda result: _read(result) != reading,
            )
    except TimeoutError:
        response = None
    if response is None:
        return _failure(caller)
    if response.failed_results:
        return _failure(caller, [each.name for each in response.failed_results])
    return Answer(
        response.speech.get("plain", {}).get("speech", ""),
        ends_conversation=reading[0] == intent.INTENT_NEVERMIND,
        understood=response.response_type is not intent.IntentResponseType.ERROR,
    )


def _failure(caller: Caller, names: list[str] | None = None) -> Answer:
    language = Language.nearest(caller.language)
    key = "no response" if names else "failed"
    text = reply(key, language, names=listed(names or (), language))
    return Answer(text, understood=False)
