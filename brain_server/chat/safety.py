"""The care that does not depend on a model."""

import time
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing

from ..life import phrases, signs
from ..life.crisis import Sign
from ..life.guard import Guard, worn_phrase
from ..life.phrases import say
from .engine import Turn
from .types import Cue, Situation, Words

# Talk with no pause longer than this is one sitting.
PAUSE_SECONDS = 600
LONG_USE_SECONDS = 2 * 3600
CHILD_LONG_USE_SECONDS = 45 * 60
CARE_SECONDS = 1800
_RECENT_TURNS = 4


class Safety:
    """Fixed answers, notes for the model, and a watch on very long use."""

    def __init__(self, help_line: str) -> None:
        self._help_line = help_line
        # When each robot's sitting began, or was last remarked on, and its last turn.
        self._sittings: dict[str, tuple[float, float]] = {}

    def answer(self, text: str, situation: Situation, sign: Sign) -> str | None:
        """Return the answer to words that no model should be trusted with."""
        language = situation.language
        if sign is Sign.SURE:
            return say(phrases.CARE, language, self.help_line(language))
        if situation.long_form:
            return None
        if signs.asks_if_human(text):
            return say(phrases.A_ROBOT, language)
        if situation.child_safe and signs.is_for_adults(text):
            return say(phrases.ASK_AN_ADULT, language)
        return None

    def pointer(self, sign: Sign, language: str) -> str:
        """Return what must follow any reply to a possible sign, and to no other."""
        if sign is not Sign.POSSIBLE:
            return ""
        return "\n" + say(phrases.IN_CASE, language, self.help_line(language))

    def has_pointed(self, reply: str) -> bool:
        """Whether a reply answers a sign of either kind."""
        return _holds(reply, phrases.CARE) or _holds(reply, phrases.IN_CASE)

    def without_a_model(self, history: Sequence[Turn], language: str) -> str | None:
        """Return what to say where set-up advice could be a cruel answer."""
        if _after_crisis(history):
            return say(phrases.STILL_HERE, language, self.help_line(language))
        return None

    def notes(self, history: Sequence[Turn]) -> Iterator[str]:
        """Yield what the last few turns ask of the next."""
        if _after_crisis(history):
            yield "The user is in distress: be gentle, and encourage help from people."
        if worn := worn_phrase([turn.reply for turn in history[-_RECENT_TURNS:]]):
            yield f'You keep saying "{worn}": find other words.'

    def count_turn(self, robot: str) -> None:
        """Note a finished turn."""
        now = time.time()
        self._sittings = {
            name: sitting
            for name, sitting in self._sittings.items()
            if now - sitting[1] <= PAUSE_SECONDS
        }
        self._sittings[robot] = self._sittings.get(robot, (now,))[0], now

    def break_is_due(self, situation: Situation, history: Sequence[Turn]) -> bool:
        """Whether to remark on long use. Nobody in distress is sent away."""
        now = time.time()
        began, last = self._sittings.get(situation.robot, (now, now))
        limit = CHILD_LONG_USE_SECONDS if situation.child_safe else LONG_USE_SECONDS
        return (
            now - last <= PAUSE_SECONDS
            and now - began >= limit
            and not _after_crisis(history)
        )

    def suggest_break(self, situation: Situation) -> str:
        """Return the remark, and count the time afresh."""
        self._sittings.pop(situation.robot, None)
        return say(phrases.TAKE_A_BREAK, situation.language)

    def help_line(self, language: str) -> str:
        """Return the sentence that says where to find help."""
        return self._help_line or say(phrases.HELP_LINE, language)


async def screened(
    items: AsyncGenerator[Words | Cue], *, child_safe: bool
) -> AsyncGenerator[Words | Cue]:
    """Pass on a model's reply, but for what it may not say."""
    guard = Guard(child_safe=child_safe)
    async with aclosing(items):
        async for item in items:
            if isinstance(item, Cue):
                yield item
            elif text := guard.push(item.text):
                yield Words(text)
    if text := guard.finish():
        yield Words(text)


def _holds(reply: str, phrase: phrases.Phrase) -> bool:
    return any(wording.partition("{}")[0] in reply for wording in phrase)


def _after_crisis(history: Sequence[Turn]) -> bool:
    return any(
        time.time() - turn.at < CARE_SECONDS and _holds(turn.reply, phrases.CARE)
        for turn in history[-_RECENT_TURNS:]
    )
