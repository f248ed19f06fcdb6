"""Speaking first: the occasion is code's choice, and the wording may be a model's."""

import asyncio
import logging
import random
from collections.abc import Container
from typing import TYPE_CHECKING

from ..errors import EngineError
from ..life.outreach import Occasion
from ..life.phrases import OPENERS, say
from ..memory import Fact
from .types import Situation

if TYPE_CHECKING:
    from .service import Chat

_LOGGER = logging.getLogger(__name__)

WORDING_SECONDS = 15
MAX_CHARACTERS = 300


async def reach_out(
    chat: Chat, situation: Situation, allowed: Container[Occasion], quota: int
) -> tuple[Occasion, str] | None:
    """Return what a robot should say now, if anything. It then counts as said."""
    memory, life = chat.memory, chat.life

    def due() -> list[Occasion]:
        report = life.last_report(situation.robot)
        if report is None or report.guest or report.asleep or report.around is False:
            return []
        now = chat.clock.now()
        occasions = life.outreach.occasions(now, quota, seen=bool(report.seen))
        return [each for each in occasions if each in allowed]

    if not due():
        return None
    subjects = {
        Occasion.FOLLOW_UP: _for(situation, await memory.follow_ups()),
        Occasion.DOUBT: _for(situation, await memory.doubts()),
    }
    # Nothing is awaited from here to the attempt, so two robots cannot both win.
    occasion = next((each for each in due() if subjects.get(each, True)), None)
    if occasion is None:
        return None
    life.outreach.attempt(occasion, chat.clock.now())
    await life.save()
    fact = subjects.get(occasion)
    words = _opener(chat, situation, occasion, fact.text if fact else "")
    # The next yes or no settles a doubt, so its question must stay as it is.
    if occasion is not Occasion.DOUBT and not memory.ledger.paused:
        words = await _reworded(chat, situation, words)
    if chat.has_guest(situation.robot) or memory.household.erased_since(
        situation.began
    ):
        return None
    await memory.store(situation.robot, "", words, teach=False)
    if fact:
        await memory.asked(fact.id, situation.robot)
    return occasion, words


def _for(situation: Situation, facts: list[Fact]) -> Fact | None:
    """Return the first fact that is not another person's business."""
    people = situation.people
    return next((each for each in facts if each.person in {"", *people}), None)


def _opener(chat: Chat, situation: Situation, occasion: Occasion, subject: str) -> str:
    said = {turn.reply for turn in chat.memory.recent(situation.robot)}
    subject = subject.rstrip(".。!")
    choices = [say(each, situation.language, subject) for each in OPENERS[occasion]]
    return random.choice([each for each in choices if each not in said] or choices)  # noqa: S311 - only for variety


async def _reworded(chat: Chat, situation: Situation, words: str) -> str:
    try:
        async with asyncio.timeout(WORDING_SECONDS):
            own = await chat.reword(words, situation)
    except EngineError, TimeoutError:
        _LOGGER.info("No model worded a greeting, so it is a built-in one")
        return words
    return own if 0 < len(own) <= MAX_CHARACTERS else words
