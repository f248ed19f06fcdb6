"""Whether a whole utterance is a plain command, a yes or a no."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from hassil import parse_sentence
from hassil.sample import sample_sentence

from . import phrases
from .phrases import Command, Phrases
from .spelling import Language, fold, is_traditional

MAX_COMMAND_CHARACTERS = 100
MAX_FILLERS = 5


@dataclass(frozen=True, slots=True)
class Match:
    """A command, and the language to answer it in."""

    command: Command
    language: Language


def spellings(*templates: str) -> frozenset[str]:
    """Return every folded sentence that the templates allow."""
    return frozenset(
        fold(text)
        for each in templates
        for text in sample_sentence(parse_sentence(each))
    )


class _Lexicon:
    def __init__(self, source: Phrases) -> None:
        self.commands = {
            spelling: command
            for command, templates in source.commands.items()
            for spelling in spellings(*templates)
        }
        self.before, self.after = spellings(source.before), spellings(source.after)
        self.yes, self.no = spellings(*source.yes), spellings(*source.no)


LEXICONS = {
    Language.ENGLISH: _Lexicon(phrases.ENGLISH),
    Language.SIMPLIFIED: _Lexicon(phrases.CHINESE),
    Language.JAPANESE: _Lexicon(phrases.JAPANESE),
}
SLASH_COMMANDS = {
    spelling: command
    for command in Command
    for spelling in spellings(f"{phrases.SLASH} {command}")
}
ROBOT_NAMES = spellings(phrases.ROBOT_NAME)


def match_command(
    text: str, language: str, name: str = "", aliases: Mapping[str, Command] = {}
) -> Match | None:
    """Match in the expected language first. The keys of `aliases` are folded."""
    if len(text) > MAX_COMMAND_CHARACTERS:
        return None
    expected, folded, names = Language.nearest(language), fold(text), _names(name)
    chinese = expected in {Language.SIMPLIFIED, Language.TRADITIONAL}
    first = Language.SIMPLIFIED if chinese else expected
    for spoken in sorted(LEXICONS, key=lambda each: each is not first):
        lexicon = LEXICONS[spoken]
        for core in _peel(folded, lexicon.before | names, lexicon.after | names):
            if command := aliases.get(core) or SLASH_COMMANDS.get(core):
                return Match(command, expected)
            if command := lexicon.commands.get(core):
                # A recogniser's choice of script says less than the user's setting.
                if spoken is first:
                    return Match(command, expected)
                traditional = spoken is Language.SIMPLIFIED and is_traditional(text)
                return Match(command, Language.TRADITIONAL if traditional else spoken)
    return None


def match_consent(text: str, name: str = "") -> bool | None:
    """Return True for a plain yes, False for a plain no, and None for all else."""
    # "Yes?" and "はい？" ask for the question again.
    if len(text) > MAX_COMMAND_CHARACTERS or "?" in text or "？" in text:
        return None
    names = _names(name)
    for core in _peel(fold(text), names, names):
        for lexicon in LEXICONS.values():
            if core in lexicon.yes or core in lexicon.no:
                return core in lexicon.yes
    return None


def _names(name: str) -> frozenset[str]:
    return ROBOT_NAMES | {fold(name)} - {""}


def _peel(text: str, before: Iterable[str], after: Iterable[str]) -> Iterator[str]:
    """Yield the text, and then what is left as fillers come off either end."""
    layer = {text}
    for _ in range(MAX_FILLERS + 1):
        yield from sorted(layer)
        layer = (
            {core.removeprefix(filler) for core in layer for filler in before}
            | {core.removesuffix(filler) for core in layer for filler in after}
        ) - layer
