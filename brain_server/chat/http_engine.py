"""What the vendors' HTTP APIs share: the connection, its secrets and the tool loop."""

from abc import abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from typing import Any, override

import httpx2

from ..errors import EngineError
from .config import EndpointEntry
from .engine import MAX_ROUNDS, Call, ChatEngine, Prompt, RefusalError
from .prompts import after_actions
from .tokens import count_json, count_tokens
from .usage import Tokens

# Long enough for a follow-up question, and shorter than a router's memory.
_KEEP_ALIVE_SECONDS = 110
_SENT_HEADERS = frozenset(
    ("host", "content-type", "content-length", "user-agent", "anthropic-version")
)
_HINTS = {
    HTTPStatus.BAD_REQUEST: "check model and extra; try tools = false",
    HTTPStatus.UNAUTHORIZED: "check api_key",
    HTTPStatus.FORBIDDEN: "check api_key",
    HTTPStatus.NOT_FOUND: "check url and model",
}


@dataclass
class Round:
    """One answer of the model: its message to send back, and its calls by id."""

    message: dict[str, Any] = field(default_factory=dict)
    calls: dict[str, Call] = field(default_factory=dict)
    # What the vendor says that it cost.
    tokens: Tokens | None = None


class HttpEngine(ChatEngine):
    """Bodies and events stay plain JSON: the SDKs' typed models cost milliseconds."""

    def __init__(self, entry: EndpointEntry, key_header: dict[str, str]) -> None:
        host = httpx2.URL(entry.url).host
        super().__init__(
            f"{entry.model} at {host}",
            entry.model,
            entry.timeout,
            takes_tools=entry.tools,
        )
        self._entry = entry

        async def send_only_this_entrys_key(request: httpx2.Request) -> None:
            # The SDKs add keys, accounts and headers that they find in the environment.
            for name in set(request.headers) - _SENT_HEADERS:
                del request.headers[name]
            request.headers.update(key_header if entry.api_key else {})

        self._http = httpx2.AsyncClient(
            timeout=None,
            limits=httpx2.Limits(keepalive_expiry=_KEEP_ALIVE_SECONDS),
            event_hooks={"request": [send_only_this_entrys_key]},
        )

    @override
    async def converse(self, prompt: Prompt) -> AsyncGenerator[str | Call]:
        rounds: list[dict[str, Any]] = []
        done: list[str] = []
        for rounds_left in reversed(range(MAX_ROUNDS)):
            answer = Round()
            body = self._fitted_body(prompt, rounds, done) | self._entry.extra
            body |= {"model": self._entry.model, "stream": True}
            # A picture's base64 says nothing about its cost.
            sent = prompt.tokens if prompt.image else count_json(body)
            async with aclosing(self._metered(body, answer, sent)) as texts:
                async for text in texts:
                    yield text
            if not answer.calls:
                return
            if not rounds_left:
                raise EngineError("kept calling tools")
            results = {}
            for call_id, call in answer.calls.items():
                yield call
                results[call_id] = await call.result
                done.append(call.outcome(results[call_id]))
            rounds += [answer.message, *self._result_messages(results)]

    @override
    async def close(self) -> None:
        await self._http.aclose()

    def _fitted_body(
        self, prompt: Prompt, rounds: list[dict[str, Any]], done: list[str]
    ) -> dict[str, Any]:
        """Make room for the rounds: history goes first, and then the tools."""
        for history in dict.fromkeys((prompt.history, prompt.history[-1:], ())):
            body = self._body(replace(prompt, history=history))
            body["messages"] += rounds
            if not rounds or count_json(body) <= prompt.limit:
                return body
        return self._body(after_actions(prompt, done))

    async def _metered(
        self, body: dict[str, Any], answer: Round, sent: int
    ) -> AsyncGenerator[str]:
        """Report a request's cost, by our own count if the vendor gives none."""
        written: list[str] = []
        try:
            async with aclosing(self._ask(body, answer)) as texts:
                async for text in texts:
                    written.append(text)
                    yield text
        finally:
            if answer.tokens:
                self.spent(answer.tokens)
            elif written:
                output = max(len(written), count_tokens("".join(written)))
                self.spent(Tokens(sent, 0, output))

    @abstractmethod
    def _body(self, prompt: Prompt) -> dict[str, Any]:
        """Return the least that the vendor needs, with `messages`."""

    @abstractmethod
    def _ask(self, body: dict[str, Any], answer: Round) -> AsyncGenerator[str]:
        """Send one request, yield its text and fill in `answer`."""

    @abstractmethod
    def _result_messages(self, results: dict[str, str]) -> list[dict[str, Any]]:
        """Return the messages that carry the results of calls, by id."""


def refusal(status: int, reason: str) -> RefusalError:
    """Return the error for a vendor's status."""
    hint = next((f" ({text})" for code, text in _HINTS.items() if code == status), "")
    what = "an error" if status == HTTPStatus.OK else f"HTTP {status}{hint}"
    return RefusalError(f"answered with {what}", reason, status)
