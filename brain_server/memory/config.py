"""The `[remembering]` table of the configuration."""

from dataclasses import dataclass
from typing import Any

from probatio import All, Msg, Range

from ..config_rules import seconds, table


@dataclass(frozen=True)
class MemorySettings:
    """How much is kept, and how much background work may cost."""

    daily_tokens: int = 1_000_000
    facts_per_person: int = 200
    learn_after: float = 15
    embeddings: bool = True


def _whole(low: int, high: int) -> object:
    return Msg(All(int, Range(low, high)), f"use a whole number from {low} to {high}")


_KEYS = {
    "daily_tokens": _whole(0, 10**12),
    "facts_per_person": _whole(1, 1000),
    "learn_after": seconds(3600),
    "embeddings": Msg(bool, "use true or false"),
}
MEMORY_SCHEMA: dict[Any, Any] = {
    "remembering": All(
        Msg(dict, "start it with [remembering], in single brackets"),
        table("[remembering]", _KEYS),
        lambda options: MemorySettings(**options),
    )
}
