"""A turn for a client that takes the whole reply at once, and obeys what it is told."""

import asyncio
import logging
from contextlib import aclosing
from dataclasses import dataclass, replace

from ..errors import EngineError, RequestError
from ..life.phrases import LATER, say
from ..scene import UNKNOWN_MODES, Modes, Scene, strictest
from .sayings import apology
from .sentences import first_sentence
from .service import Chat
from .types import Cue, Settled, Situation

_LOGGER = logging.getLogger(__name__)

# The contract's clients wait 90 s.
REPLY_SECONDS = 75


@dataclass(frozen=True, kw_only=True)
class WholeTurn:
    """A reply, of which only `spoken` may be said. A gesture stands in for speech."""

    text: str
    spoken: str
    channel: str
    gesture: str | None
    scene_changed: bool


async def take_turn(
    chat: Chat, scene: Scene, said: str, situation: Situation
) -> WholeTurn:
    """Answer within the scene mode, which the model may tighten for this very turn."""
    before = await _modes(scene, situation.robot)
    guest = situation.guest or before.guest or chat.has_guest(situation.robot)
    situation = replace(situation, mode=before.mode, led_mode=before.led, guest=guest)
    text, cues, to_keep = await _reply(chat, said, situation)

    def chosen(field: str) -> str | None:
        return next(filter(None, (getattr(cue, field) for cue in cues)), None)

    set_mode = chosen("set_mode")
    # Asked again, since a person may have tightened the mode while the model wrote.
    after = await _modes(scene, situation.robot, set_mode, chosen("set_led_mode"))
    if not guest and (after.guest or chat.has_guest(situation.robot)):
        text = say(LATER, situation.language)  # The reply was made for the household.
    elif to_keep:
        await chat.remember(situation, said, text)
    limits = [after.mode, set_mode, *(cue.channel for cue in cues)]
    if situation.long_form or (after.mode == "auto" and not situation.at_home):
        limits.append("quiet")
    mode = strictest("voice", *(each for each in limits if each and each != "auto"))
    _LOGGER.info("A turn in mode %s is answered as %s", after.mode, mode)
    aloud = mode in {"voice", "quiet"}
    return WholeTurn(
        text=text,
        spoken=(first_sentence(text) if situation.long_form else text) if aloud else "",
        channel=mode if aloud else "silent",
        gesture=None
        if mode == "off" or (aloud and text)
        else chosen("gesture") or "ack",
        scene_changed=after != before,
    )


async def _reply(
    chat: Chat, said: str, situation: Situation
) -> tuple[str, list[Cue], bool]:
    """Return the words, the cues, and whether the turn is still to be remembered."""
    text, cues, settled = "", [], False
    try:
        async with asyncio.timeout(REPLY_SECONDS):
            recalled = await chat.recall(said, situation)
            async with aclosing(chat.reply(said, situation, recalled)) as items:
                async for item in items:
                    if isinstance(item, Cue):
                        cues.append(item)
                    else:
                        text += item.text
                        settled = isinstance(item, Settled)
    except EngineError, TimeoutError:
        return apology(situation.language), [Cue(gesture="sad"), *cues], False
    return text.strip(), cues, not settled


async def _modes(
    scene: Scene, robot: str, mode: str | None = None, led: str | None = None
) -> Modes:
    try:
        if mode or led:
            return await scene.set(by="model", robot=robot, mode=mode, led=led)
        return await scene.get(robot)
    except (EngineError, RequestError) as error:
        _LOGGER.warning("The mode is unknown, so the turn is silent: %s", error)
        return UNKNOWN_MODES
