"""The user's own phrases for commands, as typed into a robot's options."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from .matching import MAX_COMMAND_CHARACTERS, SLASH_COMMANDS
from .phrases import Command
from .spelling import fold

CONF_ALIASES = "aliases"
CONF_LISTEN_KEYWORDS = "listen_keywords"
MAX_LINES = 100


class AliasError(ValueError):
    """A line that cannot be used. `reason` is a translation key."""

    def __init__(self, field: str, line: int, reason: str) -> None:
        super().__init__(f"{field}, line {line}: {reason}")
        self.field, self.line, self.reason = field, line, reason


def read_aliases(options: Mapping[str, str]) -> Mapping[str, Command]:
    """Return commands by folded phrase, or raise AliasError."""
    return _parse(options.get(CONF_ALIASES, ""), options.get(CONF_LISTEN_KEYWORDS, ""))


@lru_cache(maxsize=32)
def _parse(aliases: str, listen_keywords: str) -> Mapping[str, Command]:
    commands: dict[str, Command] = {}

    def add(field: str, number: int, phrase: str, command: Command) -> None:
        if len(phrase) > MAX_COMMAND_CHARACTERS or not (folded := fold(phrase)):
            raise AliasError(field, number, "bad_phrase")
        if commands.setdefault(folded, command) is not command:
            raise AliasError(field, number, "phrase_taken")

    for number, line in _lines(CONF_ALIASES, aliases):
        phrase, equals, name = line.replace("＝", "=").rpartition("=")
        if not equals:
            raise AliasError(CONF_ALIASES, number, "no_equals_sign")
        command = SLASH_COMMANDS.get(fold(name)) or SLASH_COMMANDS.get(fold(f"/{name}"))
        if command is None:
            raise AliasError(CONF_ALIASES, number, "unknown_command")
        add(CONF_ALIASES, number, phrase.strip(), command)
    for number, line in _lines(CONF_LISTEN_KEYWORDS, listen_keywords):
        add(CONF_LISTEN_KEYWORDS, number, line.strip(), Command.LISTEN)
    return commands


def _lines(field: str, text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.splitlines(), start=1):
        if number > MAX_LINES:
            raise AliasError(field, number, "too_many_lines")
        if line.strip():
            yield number, line
