"""What a language model is asked, and what it streams back."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass, field
from typing import Any

from ..errors import EngineError
from .tokens import count_json
from .types import ToolSpec
from .usage import Tokens

# Requests in one reply: the last one must answer in words.
MAX_ROUNDS = 6
CONTEXT_TOKENS = 8192
# Roles, cache markers and the like.
_FRAME_TOKENS = 160
_TURN_FRAME_TOKENS = 28


@dataclass(frozen=True, slots=True)
class Turn:
    """One finished exchange, with its time in seconds since the epoch."""

    said: str
    reply: str
    at: float

    @property
    def tokens(self) -> int:
        """How much of a request it takes."""
        return count_json([self.said, self.reply]) + _TURN_FRAME_TOKENS


@dataclass(frozen=True, slots=True)
class Image:
    """A picture in base64."""

    media_type: str
    data: str = field(repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Prompt:
    """A request, from the part that changes least to the part that always does."""

    system: str
    tools: tuple[ToolSpec, ...] = ()
    history: tuple[Turn, ...] = ()
    message: str
    image: Image | None = None
    language: str = "en"
    # The most that any request for this prompt may hold, tool rounds included.
    limit: int = CONTEXT_TOKENS

    @property
    def tokens(self) -> int:
        """How large its first request is, at any vendor."""
        return (
            _FRAME_TOKENS
            + count_json([self.system, self.message])
            + sum(tool.tokens for tool in self.tools)
            + sum(turn.tokens for turn in self.history)
        )

    def earlier_messages(self) -> list[dict[str, Any]]:
        """Return the history as vendors take it. Some refuse an empty message."""
        return [
            {"role": role, "content": text.strip() or "…"}
            for turn in self.history
            for role, text in (("user", turn.said), ("assistant", turn.reply))
        ]


@dataclass(frozen=True, slots=True)
class Call:
    """A model's wish to use a tool. `arguments` is whatever JSON it wrote."""

    name: str
    arguments: str
    result: asyncio.Future[str] = field(default_factory=asyncio.Future)

    def outcome(self, result: str) -> str:
        """Return the call and its result, in words for a model that did not make it."""
        return f"{self.name} {self.arguments} gave {result}"


class RefusalError(EngineError):
    """A vendor's refusal. Its own reason may quote the request, so it is kept apart."""

    def __init__(self, message: str, reason: str, status: int = 0) -> None:
        super().__init__(message)
        self.reason = reason
        self.status = status


class ChatEngine(ABC):
    """One language model."""

    # Whether a reply is cheap enough to start before the speaker is known to be done.
    starts_early = True

    def __init__(
        self, name: str, model: str, timeout: float, *, takes_tools: bool
    ) -> None:
        self.name = name
        self.model = model
        self.spent: Callable[[Tokens], None] = lambda _tokens: None
        self.timeout = timeout
        self.takes_tools = takes_tools

    @abstractmethod
    def converse(self, prompt: Prompt) -> AsyncGenerator[str | Call]:
        """Yield text, and calls whose `result` the caller sets, or raise `EngineError`.

        An empty text says that the model is at work on something else.
        """

    async def close(self) -> None:  # noqa: B027 - not every engine has connections
        """Release connections."""
