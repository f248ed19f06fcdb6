"""The brain's choice of language model. Its key goes out, and never comes back."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, Self

import aiohttp

from .errors import BrainError
from .wire import (
    ANSWER_SECONDS,
    MAX_ANSWER_BYTES,
    as_brain_errors,
    authorization,
    parse,
    read_answer,
)


class ModelRefusedError(BrainError):
    """A model or its server did not pass. `code` says how, and the message why."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


@dataclass(frozen=True, slots=True)
class ChosenModel:
    """The model that goes before those in the brain's file."""

    engine: str
    url: str
    model: str
    timeout: float
    tools: bool

    @classmethod
    def from_dict(cls, data: object) -> Self:
        """Read the brain's answer, or raise `BrainError`."""
        match data:
            case {
                "engine": str(engine),
                "url": str(url),
                "model": str(model),
                "timeout": int(timeout) | float(timeout),
                "tools": bool(tools),
            }:
                return cls(engine, url, model, timeout, tools)
        raise BrainError("The brain's answer names no model")


class ChatModelClient:
    """Talks to one brain, over a session that the caller owns."""

    def __init__(self, session: aiohttp.ClientSession, url: str, token: str) -> None:
        self._session = session
        self._url = f"{url.rstrip('/')}/chat"
        self._token = token

    async def chosen(self) -> ChosenModel | None:
        """Return the present choice, if there is one."""
        chosen = (await self._ask("GET", "/model")).get("chosen")
        return None if chosen is None else ChosenModel.from_dict(chosen)

    async def models(self, server: dict[str, Any]) -> tuple[str, list[str]]:
        """Return a server's full address, and the models that it lists."""
        match await self._ask("POST", "/models", server):
            case {"url": str(url), "models": list(models)}:
                return url, [*map(str, models)]
        raise BrainError("The brain's answer lists no models")

    async def choose(self, entry: dict[str, Any]) -> ChosenModel:
        """Have the brain try a model, and keep it if it answers."""
        answer = await self._ask("PUT", "/model", entry)
        return ChosenModel.from_dict(answer.get("chosen"))

    async def forget(self) -> None:
        """Delete the choice, and its key."""
        await self._ask("DELETE", "/model")

    async def _ask(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        with as_brain_errors():
            async with self._session.request(
                method,
                self._url + path,
                json=body,
                headers=authorization(self._token),
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=ANSWER_SECONDS),
            ) as response:
                refused = response.status == HTTPStatus.UNPROCESSABLE_CONTENT
                if refused and 0 < (response.content_length or 0) <= MAX_ANSWER_BYTES:
                    answer = parse(await response.read())
                else:
                    answer = await read_answer(response)
        match answer:
            case {"code": str(code), "error": str(reason)}:
                raise ModelRefusedError(code, reason)
            case dict() if not refused:
                return answer
        raise BrainError("The brain's answer makes no sense")
