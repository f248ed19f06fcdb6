"""Fitting a turn into the context. What is cached has a fixed share, and leads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..memory import Recollection
from .engine import Prompt, Turn
from .home import choose_tools, overview
from .relevance import wishes
from .tokens import clip, count_tokens
from .types import ToolSpec

# Shares of the whole context.
REPLY, TOOL_ROUNDS, PERSONA = 1 / 16, 1 / 6, 1 / 3
# Shares of what those and the rules leave.
_TOOLS, _TOOLS_AND_HOME = 0.4, 0.62
# What is not cached is read anew in every turn, so more of it would only be slower.
_MAX_DEVICE_TOKENS, _MAX_MEMORY_TOKENS = 600, 1000
_MAX_LINE_TOKENS = 160
# History is dropped this many turns at a time, so that the rest stays cached.
_HISTORY_STEP = 4
_GIST_CHARACTERS = 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class Material:
    """All that a turn could tell a model."""

    character: str
    text: str
    language: str
    # The most important first.
    notes: Sequence[str]
    home: str = ""
    tools: Sequence[ToolSpec] = ()
    history: Sequence[Turn] = ()
    recalled: Recollection | None = None


def fit(material: Material, context_tokens: int) -> Prompt:
    """Return a prompt that leaves room for the reply, and for tools' results."""
    limit = context_tokens - round(context_tokens * REPLY)
    size = limit - round(context_tokens * TOOL_ROUNDS * bool(material.tools))
    prompt = Prompt(
        system=material.character, message="", language=material.language, limit=limit
    )
    room = size - prompt.tokens
    wanted = wishes(material.text[:_GIST_CHARACTERS])
    earlier = wishes(" ".join(t.said + " " + t.reply for t in material.history[-1:]))

    tool_room = min(int(room * _TOOLS), sum(tool.tokens for tool in material.tools))
    home = overview(material.home, int(room * _TOOLS_AND_HOME) - tool_room)
    devices, domain = home.about(wanted, earlier)
    prompt = replace(
        prompt,
        system="\n\n".join(filter(None, (prompt.system, home.stable))),
        tools=choose_tools(material.tools, wanted, earlier | domain, tool_room),
    )
    page = _Page(room := size - prompt.tokens)
    page.add("Note:", material.notes, room // 4, " ")
    recalled = material.recalled
    if recalled:
        page.add("Respect these, never bring them up:", recalled.constraints, room // 4)
    text = page.take(_both_ends(material.text, page.room - room // 8))
    page.add(
        "Devices that may be meant:",
        devices,
        min(_MAX_DEVICE_TOKENS, page.room // 3),
    )
    spare = min(_MAX_MEMORY_TOKENS, page.room // 2) if recalled else 0
    history = _latest(material.history, page.room - spare)
    page.room -= sum(turn.tokens for turn in history)
    if recalled:
        page.room = min(page.room, _MAX_MEMORY_TOKENS)
        page.add("You know:", recalled.topics, page.room // 3)
        page.add("Said earlier:", recalled.hits, page.room * 2 // 3)
        page.add("Older talks:", recalled.summaries, page.room)
    # A plain line, since small models imitate any tag or bracket round it.
    return replace(prompt, history=history, message=" ".join(page.parts) + text)


class _Page:
    """The note that leads a message, and the tokens that are left."""

    def __init__(self, room: int) -> None:
        self.room = room
        self.parts: list[str] = []

    def take(self, text: str) -> str:
        self.room -= count_tokens(text := f"\n\n{text}")
        return text

    def add(
        self, heading: str, lines: Iterable[str], tokens: int, joint: str = " | "
    ) -> None:
        kept, used = [], count_tokens(f" {heading} ")
        for line in lines:
            short = clip(" ".join(line.split()), _MAX_LINE_TOKENS)
            if used + (cost := count_tokens(short + joint)) > tokens:
                break
            kept.append(short)
            used += cost
        if kept:
            self.parts.append(f"{heading} {joint.join(kept)}")
            self.room -= used


def _both_ends(text: str, tokens: int) -> str:
    """Cut from the middle, since a long text has its question at one end."""
    if count_tokens(text) <= tokens:
        return text
    return clip(text, tokens // 2) + clip(text[::-1], tokens // 2)[::-1]


def _latest(history: Sequence[Turn], tokens: int) -> tuple[Turn, ...]:
    costs = [turn.tokens for turn in history]
    last_few = range(max(0, len(costs) - _HISTORY_STEP), len(costs))
    for start in sorted({*range(0, len(costs), _HISTORY_STEP), *last_few}):
        if sum(costs[start:]) <= tokens:
            return tuple(history[start:])
    # Even the last turn is too long, and "go on" would mean nothing without it.
    share = (tokens - Turn("", "", 0).tokens) // 2 - 1
    return tuple(
        Turn(_both_ends(turn.said, share), _both_ends(turn.reply, share), turn.at)
        for turn in history[-1:]
        if share > 0
    )
