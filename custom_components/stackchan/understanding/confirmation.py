"""Actions that wait for a person's yes."""

import asyncio
from dataclasses import dataclass, field
from functools import partial

from .deed import Answer, Deed
from .matching import match_consent
from .replies import listed, reply
from .spelling import Language, fold

ANSWER_SECONDS = 30.0
MAX_HELD = 8


@dataclass(frozen=True, slots=True)
class Opening:
    """One way into the house: "unlock", "open" or "disarm", and what."""

    verb: str
    name: str
    entity_id: str


@dataclass(slots=True)
class _Held:
    language: Language
    openings: list[Opening] = field(default_factory=list)
    deeds: list[Deed] = field(default_factory=list)
    # Set once the question has been put.
    deadline: float | None = None

    @property
    def question(self) -> str:
        names: dict[str, list[str]] = {}
        for opening in self.openings:
            names.setdefault(opening.verb, []).append(opening.name)
        return " ".join(
            reply(f"ask {verb}", self.language, names=listed(each, self.language))
            for verb, each in names.items()
        )

    @property
    def awaited(self) -> bool:
        now = asyncio.get_running_loop().time()
        return self.deadline is not None and now < self.deadline


class Confirmation:
    """An action is held in one turn, asked about, and answered in the very next."""

    def __init__(self) -> None:
        self._held: _Held | None = None
        self._answerable: _Held | None = None

    @property
    def pending(self) -> bool:
        """Whether this turn has asked a question, which the next may answer."""
        return self._held is not None and self._held.awaited

    def begin_turn(self) -> None:
        """Let the last turn's question be answered, and forget any before it."""
        self._answerable, self._held = self._held, None

    def withdraw(self) -> None:
        """Forget whatever is held."""
        self._answerable = self._held = None

    def hold(
        self, openings: list[Opening], deed: Deed, language: Language
    ) -> str | None:
        """Keep a deed back. Return the question, or None if too many are held."""
        held = self._held = self._held or _Held(language)
        # A model that tries again must not have a door toggled twice.
        if not set(openings) <= set(held.openings):
            if len(held.deeds) == MAX_HELD:
                return None
            held.openings += openings
            held.deeds.append(deed)
            held.deadline = None
        return held.question

    def ask(self, said: str = "") -> str | None:
        """Return the question to say after `said`, unless that was just it.

        A model could ask something else and take the yes, so its wording is checked.
        """
        if (held := self._held) is None or held.deadline is not None:
            return None
        held.deadline = asyncio.get_running_loop().time() + ANSWER_SECONDS
        return None if fold(said) == fold(held.question) else held.question

    def answer(self, text: str, name: str = "") -> Deed | None:
        """Return the deed for a yes or a no to an open question."""
        if (held := self._answerable) is None or not held.awaited:
            return None
        if (consent := match_consent(text, name)) is None:
            return None
        return partial(self._settle, held, consent=consent)

    async def _settle(self, held: _Held, *, consent: bool) -> Answer:
        if held is not self._answerable:
            return Answer(reply("failed", held.language), understood=False)
        self._answerable = None
        if not consent:
            return Answer(reply("declined", held.language))
        answers = [await deed() for deed in held.deeds]
        return Answer(
            " ".join(dict.fromkeys(answer.text for answer in answers)),
            understood=all(answer.understood for answer in answers),
        )
