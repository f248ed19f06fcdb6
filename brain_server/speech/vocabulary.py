"""Places where an English transcript may hold a misheard name of the household."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

MAX_REPAIRS = 3
MIN_LIKENESS = 0.35
MAX_MISHEARD_WORDS = 4

_WORD = re.compile(r"\w+(?:'\w+)?")
# Words that decide what a command does, or to which of several like devices.
_DECISIVE = re.compile(r"on|off|open|close|lock|unlock|up|down|start|stop|\d+")
# What a command says around its names.
_FRAME = re.compile(
    r"turn|switch|set|dim|put|make|is|are|the|a|my|to|in|at|of|and|percent|degrees"
    r"|please|can|could|you|what|what's"
)
# Vowels, and consonants that differ only a little, are the usual mistakes.
_ALIKE = str.maketrans("eiouybdgcqzvm", "aaaaaptkkksfn")


@dataclass(frozen=True)
class Repair:
    """A transcript with one passage replaced by a name."""

    before: str
    name: str
    after: str

    @property
    def text(self) -> str:
        """The transcript, with the name as the household spells it."""
        return self.before + self.name + self.after

    @property
    def prose(self) -> str:
        """The same without stray capitals, which a model would count against it."""
        name = self.name.lower() if self.before else self.name.capitalize()
        return self.before + name + self.after


def propose_repairs(text: str, vocabulary: Sequence[str]) -> list[Repair]:
    """Return the likeliest repairs that keep each decisive word and each name heard."""
    matches = list(_WORD.finditer(text))
    words = [match[0].casefold() for match in matches]
    names = {_key(_WORD.findall(name)): name for name in vocabulary}
    settled = _settled(words, names)
    if any(key in names for key in settled.values()) and all(
        index in settled or _FRAME.fullmatch(word) for index, word in enumerate(words)
    ):
        return []  # Every word is accounted for, and scoring would only cost time.
    passages = [
        (run, _sounds("".join(words[run.start : run.stop])), kept)
        for run in _runs(len(words), MAX_MISHEARD_WORDS)
        if len(kept := [settled[index] for index in run if index in settled]) < len(run)
    ]
    found = []
    for key in names.keys() - settled.values():
        sounds = _sounds(key)
        fits = [
            (2 * len(sounds & heard) / (len(sounds) + len(heard)), run[0], run[-1], key)
            for run, heard, kept in passages
            if not kept or all(part in key for part in kept)
        ]
        if fits and (best := max(fits))[0] >= MIN_LIKENESS:
            found.append(best)
    return [
        Repair(text[: matches[first].start()], names[key], text[matches[last].end() :])
        for _, first, last, key in sorted(found, reverse=True)[:MAX_REPAIRS]
    ]


def _key(words: Sequence[str]) -> str:
    """Join words so that one key is in another only as whole words."""
    return f" {' '.join(words).casefold()} "


def _settled(words: Sequence[str], names: dict[str, str]) -> dict[int, str]:
    """Map the index of each word that must stay to the key of what it is part of."""
    return {
        index: key
        for run in sorted(_runs(len(words), len(words)), key=len)  # The longest wins.
        if (key := _key(words[run.start : run.stop])) in names
        or _DECISIVE.fullmatch(key.strip())
        for index in run
    }


def _runs(length: int, longest: int) -> Iterator[range]:
    for start in range(length):
        for end in range(start + 1, min(start + longest, length) + 1):
            yield range(start, end)


def _sounds(text: str) -> frozenset[str]:
    """Return the pairs of letters in a text, as spelt and, in capitals, as heard."""
    spelt = "^" + text.replace(" ", "").replace("'", "") + "$"
    heard = "".join(letter for letter, _ in groupby(spelt.translate(_ALIKE))).upper()
    return frozenset(map("".join, [*pairwise(spelt), *pairwise(heard)]))
