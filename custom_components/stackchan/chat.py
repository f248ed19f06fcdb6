"""A typed turn: the commands, intents, model and memory of a spoken one."""

import asyncio
import logging
from collections.abc import AsyncIterator

from homeassistant.components import assist_pipeline, conversation
from homeassistant.components.assist_pipeline.select import get_chosen_pipeline
from homeassistant.components.conversation.agent_manager import async_get_agent
from homeassistant.const import MATCH_ALL
from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError
from homeassistant.util.json import JsonObjectType

from .body import Gesture
from .const import DOMAIN
from .coordinator import RobotCoordinator
from .errors import failure
from .understanding.caller import typed_conversation
from .voice import MAX_MESSAGE_LENGTH, Announcement
from .voice.backend import Request
from .voice.brain import BrainBackend
from .voice.turn import Stage, Turn

_LOGGER = logging.getLogger(__name__)

REPLY_SECONDS = 90.0


async def async_chat(
    robot: RobotCoordinator, message: str, *, aloud: bool = True
) -> JsonObjectType:
    """Return the reply as soon as it is written, while the robot goes on to say it."""
    robot.typed_understanding.begin_turn()
    try:
        async with asyncio.timeout(REPLY_SECONDS):
            if backend := robot.backends.brain:
                turn = await _ask_brain(backend, message)
            else:
                turn = await _ask_assist(robot, message)
    except TimeoutError as error:
        raise failure("no_reply", cause="time-out") from error
    if turn.failure is not None:
        raise failure("no_reply", cause=turn.failure)
    text = " ".join(filter(None, (turn.text.strip(), turn.postscript())))
    if turn.ends_conversation and not turn.is_chat:  # "Stop", as a call would.
        robot.conversation.stop_playing()
    if robot.data.reachable and robot.body.policy.may_act_unprompted:
        if aloud and text and not turn.silent:
            saying = _say(robot, text[:MAX_MESSAGE_LENGTH], quiet=turn.quiet)
            robot.config_entry.async_create_background_task(robot.hass, saying, DOMAIN)
        elif turn.gesture is None and turn.is_chat:
            robot.body.gesture(Gesture.ACK)
    return {"text": text}


async def _ask_brain(backend: BrainBackend, message: str) -> Turn:
    request = Request(audio=_silence(), text=message, wake_word=None, aloud=False)
    async with backend.turn(request) as turn:
        await turn.reach(Stage.DONE, 2 * REPLY_SECONDS)
    return turn


async def _ask_assist(robot: RobotCoordinator, message: str) -> Turn:
    hass, turn = robot.hass, Turn()
    language = robot.assist.language
    if deed := await robot.typed_understanding.recognise(message, language):
        turn.take(await deed())
        return turn
    chosen = get_chosen_pipeline(hass, DOMAIN, robot.mac)
    pipeline = assist_pipeline.async_get_pipeline(hass, chosen)
    if async_get_agent(hass, pipeline.conversation_engine) is None:
        turn.fail(f"{pipeline.conversation_engine} is missing")
        return turn
    if pipeline.conversation_language != MATCH_ALL:
        language = pipeline.conversation_language
    result = await conversation.async_converse(
        hass,
        message,
        typed_conversation(robot.device_id),
        Context(),
        language,
        pipeline.conversation_engine,
        robot.device_id,
    )
    turn.text = result.response.speech.get("plain", {}).get("speech", "")
    turn.is_chat = True
    return turn


async def _say(robot: RobotCoordinator, text: str, *, quiet: bool) -> None:
    try:
        await robot.conversation.announce(
            Announcement(message=text, quiet=quiet, unprompted=True)
        )
    except HomeAssistantError as error:
        _LOGGER.debug("A typed reply was not said: %s", error)


async def _silence() -> AsyncIterator[bytes]:
    yield b""
