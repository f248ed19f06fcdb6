"""Home Assistant's description and tools, cut down to a share of the context."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import regex

from .relevance import Index, terms
from .tokens import clip, count_tokens
from .types import ToolSpec

# The overview is a YAML list in the middle of prose.
_ENTITY = regex.compile(r"(?m)^- names: .*\n?(?:  .*\n?)*")
_FIELD = regex.compile(r"(?m)^[- ] (\w+): (.*(?:\n    .*)*)")
# With these, a model can find any device and switch it.
_ESSENTIAL = ("GetLiveContext", "HassTurnOn", "HassTurnOff")
_HOMES = 8
_tool_terms = lru_cache(4096)(terms)


class Overview:
    """`stable` is the same for every request; `about` adds what one request needs."""

    def __init__(self, instructions: str, tokens: int) -> None:
        self.stable = instructions
        self._entities: list[dict[str, str]] = []
        if count_tokens(instructions) > tokens:
            self._entities = [
                {key: " ".join(value.split()) for key, value in _FIELD.findall(entity)}
                for entity in _ENTITY.findall(instructions)
            ]
            self.stable = self._abridged(instructions, tokens)
        self._lines = [
            f"{each['names']} ({', '.join(list(each.values())[1:])})"
            for each in self._entities
        ]
        self._index = Index(map(terms, self._lines))

    def about(self, wanted: frozenset[str], earlier: frozenset[str]) -> list[str]:
        """Return the unlisted devices that may be meant, the likeliest first."""
        return [self._lines[number] for number in self._index.rank(wanted, earlier)]

    def _abridged(self, instructions: str, tokens: int) -> str:
        if not self._entities:
            return clip(instructions, tokens)

        def commonest(key: str) -> str:
            counts = Counter(each[key] for each in self._entities if key in each)
            return clip(
                "; ".join(name for name, _ in counts.most_common()), tokens // 6
            )

        digest = (
            f"There are {len(self._entities)} devices, too many to list. The note names "
            "those that may be meant. Find others with the live context tool.\n"
            f"Domains: {commonest('domain')}\nAreas: {commonest('areas')}\n"
        )
        before, *after = _ENTITY.split(instructions)
        # What follows the list says where the robot stands, so it is the last to go.
        rest = clip(digest + "".join(after), tokens * 3 // 4)
        return clip(before, tokens - count_tokens(rest)) + rest


overview = lru_cache(_HOMES)(Overview)


def choose_tools(
    tools: Sequence[ToolSpec],
    wanted: frozenset[str],
    earlier: frozenset[str],
    tokens: int,
) -> tuple[ToolSpec, ...]:
    """Return the usual tools, unless the request points at one that is not among them.

    Tools lead a vendor's cached prefix, so the choice changes as seldom as it can.
    """
    costs = [tool.tokens for tool in tools]
    if sum(costs) <= tokens:
        return tuple(tools)

    def fill(numbers: Iterable[int], room: int) -> list[int]:
        chosen = []
        for number in dict.fromkeys(numbers):
            if costs[number] <= room:
                chosen.append(number)
                room -= costs[number]
        return chosen

    essential = [n for n, tool in enumerate(tools) if tool.name.endswith(_ESSENTIAL)]
    chosen = usual = fill([*essential, *range(len(tools))], tokens)
    by_name = Index(_tool_terms(tool.name) for tool in tools).rank(wanted, earlier)
    by_purpose = Index(
        _tool_terms(f"{tool.name} {tool.description}") for tool in tools
    ).rank(wanted, earlier)
    likely = fill([*by_purpose[:2], *by_name[:6], *by_purpose[:4]], tokens)
    if not set(likely) <= set(usual):
        chosen = fill([*likely[:1], *essential, *likely, *usual], tokens)
    return tuple(tools[number] for number in sorted(chosen))
