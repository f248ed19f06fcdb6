"""Requests to a brain's memory."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import aiohttp

from .client import CONNECT_SECONDS
from .errors import BrainError
from .wire import ANSWER_SECONDS, as_brain_errors, authorization, parse, refusal

MAX_FACT_CHARACTERS = 500
MAX_EXPORT_BYTES = 256 << 20
_FACTS = "/memory/home/facts"


@dataclass(frozen=True, slots=True)
class Fact:
    """Something that the brain knows, and who said it if that is known."""

    id: int
    text: str = field(repr=False)
    person: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Usage:
    """One model's use in one role today. Input includes what was cached."""

    role: str
    model: str
    requests: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int


@dataclass(frozen=True, slots=True)
class Overview:
    """The facts, today's usage, and why nothing can be stored if that is so."""

    facts: tuple[Fact, ...] = ()
    usage: tuple[Usage, ...] = ()
    daily_tokens: int = 0
    paused: bool = False
    problem: str | None = None
    revision: str = field(default="", compare=False)


class MemoryClient:
    """Talks to one brain, over a session that the caller owns."""

    def __init__(self, session: aiohttp.ClientSession, url: str, token: str) -> None:
        self._session, self._url, self._token = session, url.rstrip("/"), token

    async def overview(self, known: str = "") -> Overview:
        """Return the overview. The brain waits for it to differ from `known`."""
        answer = await self._ask("GET", "/memory/home/overview", known=known)
        try:
            return Overview(
                tuple(Fact(f["id"], f["text"], f["person"]) for f in answer["facts"]),
                tuple(
                    Usage(*(line[name] for name in Usage.__match_args__))
                    for line in answer["usage"]
                ),
                *(answer[k] for k in ("daily_tokens", "paused", "problem", "revision")),
            )
        except (KeyError, TypeError) as error:
            raise BrainError("The brain's overview makes no sense") from error

    async def add(self, text: str) -> None:
        """Have a fact remembered."""
        await self._ask("POST", _FACTS, {"text": text})

    async def correct(self, number: int, text: str) -> None:
        """Reword a fact."""
        await self._ask("PUT", f"{_FACTS}/{number}", {"text": text})

    async def erase(self, numbers: Iterable[int]) -> None:
        """Erase facts, with the conversation that they came from."""
        await self._ask("DELETE", _FACTS, {"ids": list(numbers)})

    async def erase_all(self) -> None:
        """Erase the household's facts, conversations and summaries."""
        await self._ask("DELETE", "/memory/home")

    async def export(self) -> dict[str, Any]:
        """Return everything that the brain remembers."""
        return await self._ask("GET", "/memory")

    async def _ask(
        self, method: str, path: str, body: object = None, **query: str
    ) -> dict[str, Any]:
        with as_brain_errors():
            async with self._session.request(
                method,
                self._url + path,
                params=query,
                json=body,
                headers=authorization(self._token),
                timeout=aiohttp.ClientTimeout(ANSWER_SECONDS, CONNECT_SECONDS),
            ) as response:
                try:
                    await response.content.readexactly(MAX_EXPORT_BYTES + 1)
                except asyncio.IncompleteReadError as whole:
                    answer = await asyncio.to_thread(parse, whole.partial)
                else:
                    raise BrainError(f"The answer is over {MAX_EXPORT_BYTES >> 20} MiB")
        if response.status != HTTPStatus.OK or not isinstance(answer, dict):
            raise refusal(response.status, answer)
        return answer
