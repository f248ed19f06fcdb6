"""Cutting a stream of text into phrases that can be spoken one by one."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

import regex

from .boundaries import find_boundary
from .markup import MarkupFilter
from .streams import drop, next_item

# Lengths are in UTF-8 bytes, which follow speaking time across scripts better than
# characters do. Early clauses may be short, so that speech starts soon; later ones
# are made while those play, and sound better whole.
MIN_CLAUSE_BYTES = (0, 25, 80)
# Without punctuation, a phrase is cut at about this many words: few for the first,
# and few enough after a short opening to be ready before that has been said.
FIRST_PHRASE_WORDS = 5
EARLY_PHRASE_WORDS = 10
LATER_PHRASE_WORDS = 26
EARLY_BYTES = 20
LONG_PHRASE_BYTES = 320
MAX_PHRASE_BYTES = 600
# A full stop may be part of a name until a space follows, or the writer stops.
STALL_SECONDS = 0.4
_CHARACTERS_PER_TURN = 200

_ABBREVIATIONS = (
    "Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Capt|Lt|Rev|Sen|Ave|Inc|Ltd|Fig|Mme|Sra|Nr"
    "|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|vs|approx|ca|bzw"
)
# These write "3. Oktober" for the third of October.
_ORDINAL_DOT_LANGUAGES = frozenset(
    {"cs", "da", "de", "et", "fi", "hu", "is", "lv", "no", "pl", "sk", "sl", "sr", "tr"}
)
_CLOSERS = r"[\"')\p{Pf}]*"
# The patterns look back (?r) from the end of the text, wherever it has come to.
_SENTENCE_END = regex.compile(
    rf"(?r)[.!?…؟।]{_CLOSERS}\s|[\n。\uff01\uff1f]|(?<=[\p{{Han}}\p{{Hiragana}}])[!?]"
)
_NOT_AN_END = regex.compile(
    rf"(?r)(?<![\w°'\u2019])(?:{_ABBREVIATIONS}|(?<!\d )\p{{Lu}}|\p{{L}}\.\p{{L}})\. "
)
_ORDINAL = regex.compile(r"(?r)(?<![\w.,:])\d{1,2}\. ")
_CLAUSE_END = regex.compile(
    rf"(?r)[,;:،]{_CLOSERS} |(?<!\d)[—、\uff0c\uff1a\uff1b]|(?<=\p{{L}}),"
)
_WORD_AND_STOP = regex.compile(rf"(?r)\p{{L}}[.!?…]+{_CLOSERS}")
# A quotation may close after the comma at which the last phrase left.
_LEFT_OVER = regex.compile(rf"^{_CLOSERS}\s")
_SPEAKABLE = regex.compile(r"[\p{L}\p{N}]")


class Break(Enum):
    """What a phrase ends with."""

    SENTENCE = auto()
    CLAUSE = auto()
    WORD = auto()


@dataclass(frozen=True)
class Phrase:
    """Plain text that a voice can say in one breath."""

    text: str
    end: Break


class PhraseSplitter:
    """Finds the same phrases in a text however it is chunked."""

    def __init__(self, language: str) -> None:
        self._has_ordinal_dots = language in _ORDINAL_DOT_LANGUAGES
        self._markup = MarkupFilter()
        self._text = ""
        self._count = 0
        self._bytes_said = 0

    def feed(self, chunk: str) -> Iterator[Phrase]:
        """Yield the phrases that this chunk completes."""
        for character in chunk:
            yield from self._add(self._markup.push(character))

    def stall(self) -> Iterator[Phrase]:
        """Yield a sentence that lacks only the space after it."""
        if _WORD_AND_STOP.match(self._text) and self._ends_sentence(f"{self._text} "):
            yield from self._cut(Break.SENTENCE)

    def finish(self) -> Iterator[Phrase]:
        """Yield all that is left."""
        yield from self._add(self._markup.finish())
        yield from self._cut(Break.SENTENCE)

    def _add(self, plain: str) -> Iterator[Phrase]:
        for character in plain:
            self._text += character
            if end := self._find_break():
                yield from self._cut(end)
            elif place := find_boundary(self._text, self._wanted_words()):
                yield from self._cut(Break.WORD, place)

    def _wanted_words(self) -> int:
        if self._bytes_said >= EARLY_BYTES:
            return LATER_PHRASE_WORDS
        return EARLY_PHRASE_WORDS if self._bytes_said else FIRST_PHRASE_WORDS

    def _find_break(self) -> Break | None:
        text, size = self._text, len(self._text.encode())
        if self._ends_sentence(text):
            return Break.SENTENCE
        min_clause = MIN_CLAUSE_BYTES[min(self._count, len(MIN_CLAUSE_BYTES) - 1)]
        if size >= min_clause and _CLAUSE_END.match(text):
            return Break.CLAUSE
        if size >= (LONG_PHRASE_BYTES if text[-1].isspace() else MAX_PHRASE_BYTES):
            return Break.WORD
        return None

    def _ends_sentence(self, text: str) -> bool:
        return bool(
            _SENTENCE_END.match(text)
            and not _NOT_AN_END.match(text)
            and not (self._has_ordinal_dots and _ORDINAL.match(text))
        )

    def _cut(self, end: Break, place: int | None = None) -> Iterator[Phrase]:
        taken = self._text[:place]
        self._text = self._text[len(taken) :]
        text = " ".join(_LEFT_OVER.sub("", taken).split()).replace(" ,", ",")
        if _SPEAKABLE.search(text):
            self._count += 1
            self._bytes_said += len(text.encode())
            yield Phrase(text, end)


async def stream_phrases(
    text: AsyncIterable[str], language: str
) -> AsyncGenerator[Phrase]:
    """Yield each phrase of a text as soon as it is complete."""
    splitter, chunks = PhraseSplitter(language), aiter(text)
    while True:
        arrival = next_item(chunks)
        try:
            await asyncio.wait([arrival], timeout=STALL_SECONDS)
            if not arrival.done():
                for phrase in splitter.stall():
                    yield phrase
            chunk = await arrival
        finally:
            if not arrival.done():
                await drop(arrival)
        if chunk is None:
            break
        for start in range(0, len(chunk), _CHARACTERS_PER_TURN):
            for phrase in splitter.feed(chunk[start : start + _CHARACTERS_PER_TURN]):
                yield phrase
            await asyncio.sleep(0)  # Text without a phrase must not hog the loop.
    for phrase in splitter.finish():
        yield phrase
