"""Removing from a stream of text all that is not meant to be said aloud."""

from collections.abc import Callable
from dataclasses import dataclass

import regex

# Given each next character, says whether a hidden passage has ended.
type EndTest = Callable[[str], bool]

_CONTEXT_LENGTH = 8


@dataclass(frozen=True)
class _Rule:
    """What to say for a pattern, and how to find the end of what it hides.

    A rule applies as soon as it matches, so a pattern of varying length must end
    in a fixed character or a lookahead. Repeats are bounded, which bounds the wait.
    """

    pattern: regex.Pattern[str]
    spoken: str
    hides: Callable[[regex.Match[str]], EndTest] | None


def _rule(
    pattern: str,
    spoken: str = "",
    hides: Callable[[regex.Match[str]], EndTest] | None = None,
) -> _Rule:
    return _Rule(regex.compile(pattern), spoken, hides)


def _until(*closers: str) -> EndTest:
    tail, length = "", max(map(len, closers))

    def ended(character: str) -> bool:
        nonlocal tail
        tail = (tail + character.lower())[-length:]
        return tail.endswith(closers)

    return ended


def _until_json_ends(_opening: regex.Match[str]) -> EndTest:
    depth, quoted, escaped = 1, False, False

    def ended(character: str) -> bool:
        nonlocal depth, quoted, escaped
        if character == '"' and not escaped:
            quoted = not quoted
        elif not quoted:
            depth += {"{": 1, "}": -1}.get(character, 0)
        escaped = character == "\\" and not escaped
        return depth == 0

    return ended


_LINE_START = r"(?<=\n[ \t>]*)"
_HIDDEN_TAGS = (
    "think|thinking|thought|reasoning|tool_calls?|tool_use|tool_response"
    "|function|function_calls?"
)
_GESTURES = (
    "sigh|laugh|chuckle|giggle|smile|grin|nod|wink|shrug|gasp|yawn|blush|whisper"
    "|叹气|微笑|笑|点头|ため息|うなずく"
)
_EMOJI = r"\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0f"

_RULES = (
    # Reasoning, tool calls and code
    _rule(
        rf"(?i)<({_HIDDEN_TAGS})(?:[ =][^<>]{{0,200}})?(?<!/)>",
        " ",
        lambda tag: _until(f"</{tag[1].lower()}>"),
    ),
    _rule(
        r"<\|channel\|>(?:analysis|commentary)",
        " ",
        lambda _: _until("<|end|>", "<|call|>"),
    ),
    _rule(r"<\|channel\|>final|<\|start\|>assistant"),
    _rule(r'\{(?=\s{0,40}")', " ", _until_json_ends),
    _rule(r"```|~~~", "\n", lambda fence: _until(fence[0])),
    # Tags: <|end|>, <b>, [channel: voice], [TOOL_CALLS]
    _rule(r"<\|\w{1,30}\|>", " "),
    _rule(r"</?[A-Za-z][\w-]{0,30}(?:[ :=][^<>\n]{0,200}[\"'/])?>", " "),
    _rule(r"</?[a-z_]{3,20}(?=\n)"),  # cut off by the end of the text
    _rule(r"\[(?:[a-z_]{1,20}[:=][^\]\n]{1,40}|TOOL_CALLS)\](?=[^(])", " "),
    # Links: the label, or else the site
    _rule(r"\]\((?:[^()\n]|\([^()\n]{0,80}\)){0,500}\)"),
    _rule(
        r"https?://(?:www\.)?([A-Za-z0-9.-]{1,200}?)(?:[/?#:][!-~]{0,500}?)?"
        r"(?=[.,;:!?)\]>*\"']{0,4}[^!-~])",
        r"\1",
    ),
    # Rulers, headings, bullets, quotations and tables
    _rule(rf"{_LINE_START}[-=_*|:][-=_*|: ]{{2,200}}(?=[\r\n])"),
    _rule(rf"{_LINE_START}(?:#{{1,6}}|[-+*•>|]) "),
    _rule(r"\|", ","),
    # Arithmetic, before the other asterisks go
    _rule(r"(?<=[\w)] )\*(?= [\w(-])|(?<=\d)\*(?=\d)", "\N{MULTIPLICATION SIGN}"),
    _rule(r"(?<=\d)\*\*(?=\d)", "^"),
    # Stage directions: a known one anywhere, or any verb between sentences
    _rule(rf"(?i)(?<!\*)\*(?:{_GESTURES})(?:s|es|ing)?(?: [^*\n]{{1,60}})?\*", " "),
    _rule(
        r"(?<=\n|[.!?] )\*[a-z]{3,15}(?:s|ing)(?: [^*\n]{1,60})?\*"
        r"(?= ?[\p{Lu}\r\n])",
        " ",
    ),
    # Emphasis, emoji and what has no sound
    _rule(r"(?<=[^\W_])_(?=[^\W_])", " "),
    _rule(r"~~|[*_`\[\]\ufe0f\u20e3]"),
    _rule(rf"[{_EMOJI}]|(?<=[{_EMOJI}])\u200d|[\U000e0020-\U000e007f]", " "),
    _rule(r"(?!\n)[\p{Cc}\p{Cs}]", " "),
)


class MarkupFilter:
    """Takes one character at a time, so chunking cannot change the result."""

    def __init__(self) -> None:
        self._context = "\n"
        self._pending = ""
        self._hidden_until: EndTest | None = None

    def push(self, character: str) -> str:
        """Return the text that is now known to be speech."""
        self._pending += character
        return self._resolve(more_may_come=True)

    def finish(self) -> str:
        """Return what was held back. A passage that never closed stays hidden."""
        self._pending += "\n"
        return self._resolve(more_may_come=False)

    def _resolve(self, *, more_may_come: bool) -> str:
        spoken = ""
        while self._pending:
            if self._hidden_until:
                if self._hidden_until(self._take(1)):
                    self._hidden_until = None
                    self._context = "\n"  # What follows may open with a heading.
                continue
            text, start = self._context + self._pending, len(self._context)
            for rule in _RULES:
                if match := rule.pattern.match(text, start, partial=more_may_come):
                    break
            else:
                spoken += self._take(1)
                continue
            if match.partial:
                break
            spoken += match.expand(rule.spoken)
            self._take(len(match[0]))
            self._hidden_until = rule.hides(match) if rule.hides else None
        return spoken

    def _take(self, count: int) -> str:
        taken, self._pending = self._pending[:count], self._pending[count:]
        self._context = (self._context + taken)[-_CONTEXT_LENGTH:]
        return taken
