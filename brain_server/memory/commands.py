"""Remembering, recalling and forgetting on request, with no model."""

import math
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import regex

from ..errors import LimitError
from . import sayings
from .database import Db, StorageError
from .erasure import Erasure, TooManyError
from .facts import Fact
from .phrases import Request, Wish, recognise
from .recent import MAX_ROBOTS, Exchange
from .recollection import Recaller
from .relevance import matching
from .sayings import Saying, say
from .statements import MAX_FACT_CHARACTERS, subject
from .store import Store
from .words import term_set, terms

_MAX_SPOKEN = 5
# More than this is not erased on a word that may have been misheard.
_MAX_FORGOTTEN, _MAX_MEANT_BY_THAT = 5, 2
# More than this is erased only after a yes.
_MAX_EXCHANGES_UNASKED = 5
# After this long, "that" is no longer the last exchange.
_THAT_SECONDS = 600
_NAMES_A_FACT = 0.75
_ANSWER_SECONDS = 120
_OWN = regex.compile(r"(?i)\b(my|our|i|we)\b|[我私僕]")
_STOPS = ".!。！ "


@dataclass(frozen=True, slots=True)
class Command:
    """Recognised, but not yet done. `run` stores the turn and returns the reply."""

    run: Callable[[], Awaitable[str]]


@dataclass(frozen=True, slots=True)
class _Asking:
    text: str
    robot: str
    speaker: str
    request: Request


type _Deed = Callable[[_Asking], Awaitable[str]]
type _Erase = Callable[..., Awaitable[Erasure]]


@dataclass(frozen=True, slots=True)
class _Offer:
    """An erasure that waits for a yes to `question`."""

    erase: _Erase
    speaker: str
    question: Exchange | None


class Commands:
    """Recognition changes nothing, so that it can run on a draft."""

    def __init__(self, store: Store, recaller: Recaller) -> None:
        self._store, self._recaller = store, recaller
        # For each robot: the doubtful fact that it asked about, and when.
        self.questions: dict[str, tuple[int, float]] = {}
        self.offers: dict[str, _Offer] = {}

    async def recognise(
        self, text: str, robot: str, speaker: str, *, guest: bool, has_model: bool
    ) -> Command | None:
        """Return the command that an utterance is, if it is one."""
        if not (request := recognise(text)):
            return None
        asking = _Asking(text, robot, speaker, request)
        if not guest:
            deed = await self._deed(asking, has_model=has_model)
        elif request.wish in (
            Wish.REMEMBER,
            Wish.FORGET,
            Wish.FORGET_ALL,
            Wish.RECALL_ALL,
        ):
            deed = partial(_only_say, sayings.GUEST)
        else:
            return None
        return Command(partial(self._carefully, deed, asking)) if deed else None

    async def _carefully(self, deed: _Deed, asking: _Asking) -> str:
        self.offers.pop(asking.robot, None)
        try:
            return await deed(asking)
        except StorageError:
            return say(sayings.BROKEN, asking.request.language)
        except LimitError:
            return say(sayings.FULL, asking.request.language)

    async def _deed(self, asking: _Asking, *, has_model: bool) -> _Deed | None:
        about, facts = asking.request.about, self._store.facts
        match asking.request.wish:
            case Wish.REMEMBER:
                deed: _Deed | None = self._remember
            case Wish.FORGET:
                deed = self._forget if about else self._forget_last
            case Wish.FORGET_IF_KNOWN:
                deed = self._forget if _named(about, facts) else None
            case Wish.FORGET_ALL:
                deed = partial(
                    self._reply, say(sayings.TOO_MUCH, asking.request.language)
                )
            case Wish.RECALL_ALL:
                # Constraints are told too: their owner has asked.
                own = [
                    f for f in facts if asking.speaker in ("", f.person) or not f.person
                ]
                deed = partial(self._reply, _recital(own[::-1], asking))
            case Wish.YES | Wish.NO if offer := self._offer(asking):
                deed = partial(self._decide, offer)
            case Wish.YES | Wish.NO:
                doubt = self._doubt(asking.robot)
                deed = partial(self._settle, doubt) if doubt else None
            case _:  # A model answers these better, from the same memory.
                deed = None if has_model else await self._answer(asking)
        return deed

    async def _answer(self, asking: _Asking) -> _Deed | None:
        about, is_recall = asking.request.about, asking.request.wish is Wish.RECALL
        likeness = await self._recaller.likeness(about)
        found = likeness.answers(self._store.facts, only_best=not is_recall)
        if found:
            return partial(
                self._reply, _recital(_preferring_own(found, asking), asking)
            )
        if not is_recall:
            return None
        words = say(sayings.NOTHING, asking.request.language)
        with suppress(StorageError):
            hits = await self._recaller.hits(await self._recaller.question(about))
            for hit in hits:
                if not hit.is_reply and not recognise(hit.text):
                    words = _quote(hit.speaker, hit.text, asking)
                    break
        return partial(self._reply, words)

    async def _reply(self, words: str, asking: _Asking, *, quote: bool = True) -> str:
        with suppress(StorageError):
            await self._store.add_exchange(
                asking.robot,
                asking.text if quote else "",
                words,
                speaker=asking.speaker,
            )
        return words

    async def _remember(self, asking: _Asking) -> str:
        last, language = self._last(asking.robot), asking.request.language
        text = asking.request.about
        if not text and last and not recognise(last.said):
            text = last.said
        if not text or len(text) > MAX_FACT_CHARACTERS:
            return await self._reply(
                say(sayings.TOO_LONG if text else sayings.WHAT, language), asking
            )
        words = say(sayings.REMEMBERED, language)
        await self._store.add_exchange(
            asking.robot, asking.text, words, speaker=asking.speaker, told=text
        )
        return words

    async def _forget(self, asking: _Asking) -> str:
        about, saying = asking.request.about, sayings.NOTHING
        everything: Sequence[Fact] = self._store.everything
        if asking.request.wish is Wish.FORGET_IF_KNOWN:
            everything = _named(about, everything)
        found = matching(about, everything, 1) or matching(
            about, everything, _NAMES_A_FACT
        )
        found = _preferring_own(found, asking)
        if len(found) > _MAX_FORGOTTEN:
            saying = sayings.TOO_MUCH
        elif terms(about):
            # All talk of "Anna" goes, but "my birthday" spares other birthdays.
            widely = asking.request.wish is Wish.FORGET and not _OWN.search(about)
            words = about if widely or not found else ""
            erase = partial(self._store.erase, [f.id for f in found], words=words)
            return await self._erase(erase, asking)
        # The request names the very thing that must not be kept.
        return await self._reply(
            say(saying, asking.request.language), asking, quote=False
        )

    async def _forget_last(self, asking: _Asking) -> str:
        last = self._last(asking.robot)
        saying = sayings.FORGOTTEN if last else sayings.NOTHING
        # Said twice, it must not eat its way back through the conversation.
        if last and last.reply not in (*sayings.FORGOTTEN, *sayings.TOO_MUCH):
            spoken = set(terms(f"{last.said}\n{last.reply}"))
            meant = [
                f.id for f in self._store.facts if set() < term_set(f.text) <= spoken
            ]
            if len(meant) > _MAX_MEANT_BY_THAT:
                saying = sayings.TOO_MUCH
            else:
                erase = partial(self._store.erase, meant, exchange=last.id)
                return await self._erase(erase, asking)
        elif last and last.reply in sayings.TOO_MUCH:
            saying = sayings.TOO_MUCH
        return await self._reply(say(saying, asking.request.language), asking)

    async def _erase(
        self, erase: _Erase, asking: _Asking, limit: float = _MAX_EXCHANGES_UNASKED
    ) -> str:
        language, robot = asking.request.language, asking.robot
        quote = not asking.request.about
        try:
            erasure = await erase(limit=limit)
        except TooManyError as error:
            words = say(sayings.ARE_YOU_SURE, language, count=str(error.count))
            await self._reply(words, asking, quote=quote)
            self.offers[robot] = _Offer(erase, asking.speaker, self._last(robot))
            if len(self.offers) > MAX_ROBOTS:
                del self.offers[next(iter(self.offers))]
            return words
        gone = erasure.facts or erasure.exchanges
        words = say(sayings.FORGOTTEN if gone else sayings.NOTHING, language)
        return await self._reply(words, asking, quote=quote)

    def _offer(self, asking: _Asking) -> _Offer | None:
        offer, last = self.offers.get(asking.robot), self._last(asking.robot)
        if not (offer and last and last == offer.question):
            return None
        fresh = self._store.now().timestamp() - last.at <= _ANSWER_SECONDS
        same_person = len({offer.speaker, asking.speaker} - {""}) <= 1
        return offer if fresh and same_person else None

    async def _decide(self, offer: _Offer, asking: _Asking) -> str:
        if asking.request.wish is Wish.YES:
            return await self._erase(offer.erase, asking, math.inf)
        return await self._reply(say(sayings.KEPT, asking.request.language), asking)

    async def _settle(self, doubt: Fact, asking: _Asking) -> str:
        self.questions.pop(asking.robot, None)
        if asking.request.wish is Wish.NO:
            return await self._erase(partial(self._store.erase, [doubt.id]), asking)

        def confirm(db: Db) -> None:
            self._store.learn(db, [doubt.confirmed()])

        await self._store.change(confirm)
        return await self._reply(
            say(sayings.CONFIRMED, asking.request.language), asking
        )

    def _last(self, robot: str) -> Exchange | None:
        window, now = self._store.recent.of(robot), self._store.now().timestamp()
        fresh = window and now - window[-1].at < _THAT_SECONDS
        return window[-1] if fresh else None

    def _doubt(self, robot: str) -> Fact | None:
        number, at = self.questions.get(robot, (0, 0))
        if self._store.now().timestamp() - at > _ANSWER_SECONDS or any(
            each.said and each.at > at for each in self._store.recent.of(robot)
        ):
            return None
        candidates = (f for f in self._store.everything if not f.standing)
        return next((fact for fact in candidates if fact.id == number), None)


async def _only_say(saying: Saying, asking: _Asking) -> str:
    return say(saying, asking.request.language)


def _named(about: str, facts: Sequence[Fact]) -> list[Fact]:
    """Return the facts that a phrase names. "The milk" only comes up in an allergy."""
    wanted = term_set(about)
    return [
        fact
        for fact in matching(about, facts, _NAMES_A_FACT)
        if wanted & subject(fact.text)
        or 2 * len(wanted & term_set(fact.text)) > len(term_set(fact.text))
    ]


def _preferring_own(facts: list[Fact], asking: _Asking) -> list[Fact]:
    """Take "my birthday" for the speaker's own, if they have told it."""
    if not _OWN.search(asking.request.about):
        return facts
    return [fact for fact in facts if fact.person == asking.speaker] or facts


def _quote(person: str, text: str, asking: _Asking) -> str:
    saying = sayings.YOU_SAID if person in ("", asking.speaker) else sayings.THEY_SAID
    return say(saying, asking.request.language, person=person, text=text.rstrip(_STOPS))


def _recital(facts: Sequence[Fact], asking: _Asking) -> str:
    language = asking.request.language
    parts = [_quote(fact.person, fact.text, asking) for fact in facts[:_MAX_SPOKEN]]
    if len(facts) > _MAX_SPOKEN:
        parts.append(say(sayings.MORE, language))
    return " ".join(parts) or say(sayings.NOTHING, language)
