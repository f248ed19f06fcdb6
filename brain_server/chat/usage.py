"""What one request to a model has cost."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Tokens:
    """One request's counts. `input` includes `cached`."""

    input: int
    cached: int
    output: int

    @classmethod
    def from_openai(cls, usage: Mapping[str, Any]) -> Self:
        """Read the usage of a chat completion."""
        details = usage.get("prompt_tokens_details") or {}
        return cls(
            _count(usage, "prompt_tokens"),
            # The second is DeepSeek's name for it.
            _count(details, "cached_tokens")
            or _count(usage, "prompt_cache_hit_tokens"),
            _count(usage, "completion_tokens"),
        )

    @classmethod
    def from_anthropic(cls, usage: Mapping[str, Any]) -> Self:
        """Read the usage of a message, whose three kinds of input do not overlap."""
        cached = _count(usage, "cache_read_input_tokens")
        written = _count(usage, "cache_creation_input_tokens")
        return cls(
            _count(usage, "input_tokens") + written + cached,
            cached,
            _count(usage, "output_tokens"),
        )


@dataclass(frozen=True, slots=True)
class Usage:
    """A line for the ledger. `input_tokens` includes `cached_tokens`."""

    role: str
    model: str
    input_tokens: int
    cached_tokens: int
    output_tokens: int


type OnUsage = Callable[[Usage], None]


def _count(usage: Mapping[str, Any], key: str) -> int:
    value = usage.get(key)
    return value if isinstance(value, int) and 0 < value < 1 << 32 else 0
