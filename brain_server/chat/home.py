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
_COMMON = ("HassLightSet", "HassStartTimer", "__see", "__gesture", "__look")
_HOMES = 8
_tool_terms = lru_cache(4096)(terms)


class Overview:
    """`stable` is the same for every request; `about` adds what one request needs."""

    def __init__(self, instructions: str, tokens: int) -> None:
        self._entities = [
            {key: " ".join(value.split()) for key, value in _FIELD.findall(entity)}
            for entity in _ENTITY.findall(instructions)
        ]
        self._lines = [
            f"{each['names']} ({', '.join(list(each.values())[1:])})"
            for each in self._entities
        ]
        self._index = Index(map(terms, self._lines))
        self._is_whole = count_tokens(instructions) <= tokens
        self.stable = (
            instructions if self._is_whole else self._abridged(instructions, tokens)
        )

    def about(
        self, wanted: frozenset[str], earlier: frozenset[str]
    ) -> tuple[list[str], frozenset[str]]:
        """Return the unlisted devices that may be meant, and the likeliest's domain."""
        ranked = self._index.rank(wanted, earlier)
        domain = self._entities[ranked[0]].get("domain", "") if ranked else ""
        lines = [] if self._is_whole else [self._lines[number] for number in ranked]
        return lines, terms(domain)

    def _abridged(self, instructions: str, tokens: int) -> str:
        if not self._entities:
            return clip(instructions, tokens)

        def commonest(key: str) -> str:
            counts = Counter(each[key] for each in self._entities if key in each)
            return clip(
                "; ".join(name for name, _ in counts.most_common()), tokens // 6
            )

        digest = (
            f"There are {len(self._entities)} devices, too many to list. The note "
            "names those that may be meant. Find others with the live context tool.\n"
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

    essential, common = (
        [number for number, tool in enumerate(tools) if tool.name.endswith(names)]
        for names in (_ESSENTIAL, _COMMON)
    )
    chosen = usual = fill([*essential, *common, *range(len(tools))], tokens)
    by_name = Index(_tool_terms(tool.name) for tool in tools).rank(wanted, earlier)
    by_purpose = Index(
        _tool_terms(f"{tool.name} {tool.description}") for tool in tools
    ).rank(wanted, earlier)
    likely = fill([*by_name[:1], *by_purpose[:2], *by_name[:6]], tokens)
    if not set(likely) <= set(usual):
        chosen = fill([*likely[:2], *essential, *likely, *usual], tokens)
    return tuple(tools[number] for number in sorted(chosen))
