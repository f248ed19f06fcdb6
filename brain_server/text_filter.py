"""Rewriting a stream of text by rules, holding back only what may yet match one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import regex

# Given each next character, says whether a hidden passage has ended.
type EndTest = Callable[[str], bool]
type Hider = Callable[[regex.Match[str]], EndTest]

_CONTEXT_LENGTH = 8


@dataclass(frozen=True)
class Rule:
    """What to put for a pattern, and how to find the end of what it hides.

    A rule applies as soon as it matches, so a pattern of varying length must end
    in a fixed character or a lookahead. Repeats are bounded, which bounds the wait.
    """

    pattern: regex.Pattern[str]
    replacement: str
    hides: Hider | None


# Characters that passed, and each match with its rule.
type Decided = list[str | tuple[Rule, regex.Match[str]]]


def rule(pattern: str, replacement: str = "", hides: Hider | None = None) -> Rule:
    """Return the rule for a pattern."""
    return Rule(regex.compile(pattern), replacement, hides)


def until(*closers: str) -> EndTest:
    """Return a test that ends a passage at any of some lower-case texts."""
    tail, length = "", max(map(len, closers))

    def ended(character: str) -> bool:
        nonlocal tail
        tail = (tail + character.lower())[-length:]
        return tail.endswith(closers)

    return ended


class TextFilter:
    """Decides one character at a time, so chunking cannot change the result."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._context = "\n"
        self._pending = ""
        self._hidden_until: EndTest | None = None

    def push(self, text: str) -> Decided:
        """Return what is now decided."""
        decided = []
        for character in text:
            self._pending += character
            decided += self._resolve(more_may_come=True)
        return decided

    def finish(self) -> Decided:
        """End the line and return the rest. A passage left open stays hidden."""
        self._pending += "\n"
        return self._resolve(more_may_come=False)

    def _resolve(self, *, more_may_come: bool) -> Decided:
        decided: Decided = []
        while self._pending:
            if self._hidden_until:
                if self._hidden_until(self._take(1)):
                    self._hidden_until = None
                    self._context = "\n"  # What follows may open with a heading.
                continue
            text, start = self._context + self._pending, len(self._context)
            for each in self._rules:
                if match := each.pattern.match(text, start, partial=more_may_come):
                    break
            else:
                decided.append(self._take(1))
                continue
            if match.partial:
                break
            decided.append((each, match))
            self._take(len(match[0]))
            self._hidden_until = each.hides(match) if each.hides else None
        return decided

    def _take(self, count: int) -> str:
        taken, self._pending = self._pending[:count], self._pending[count:]
        self._context = (self._context + taken)[-_CONTEXT_LENGTH:]
        return taken
