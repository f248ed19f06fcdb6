"""The routes by which Home Assistant chooses the chat model."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any

from aiohttp import web
from probatio import All, Length

from ..chat.choice import ModelChoice, public_fields
from ..chat.model_lists import MAX_NAME_CHARACTERS, ChoiceError
from .bodies import read_body, shape

# Only these pass: no command, no environment variable, and no fields for the vendor.
_SERVER = dict.fromkeys(("engine", "url", "api_key"), str)
_MODEL = {"model": All(str, Length(max=MAX_NAME_CHARACTERS)), "timeout": object}


def chat_model_routes(choice: ModelChoice) -> list[web.RouteDef]:
    """Return the routes, for an application that guards them."""

    async def show(_request: web.Request) -> dict[str, Any]:
        return {"chosen": choice.entry and public_fields(choice.entry)}

    async def choose(request: web.Request) -> dict[str, Any]:
        await choice.choose(await read_body(request, shape(_SERVER | _MODEL)))
        return await show(request)

    async def forget(request: web.Request) -> dict[str, Any]:
        await choice.forget()
        return await show(request)

    async def offer(request: web.Request) -> dict[str, Any]:
        url, models = await choice.models(await read_body(request, shape(_SERVER)))
        return {"url": url, "models": models}

    return [
        web.get("/chat/model", _as_json(show)),
        web.put("/chat/model", _as_json(choose)),
        web.delete("/chat/model", _as_json(forget)),
        web.post("/chat/models", _as_json(offer)),
    ]


def _as_json(
    answer: Callable[[web.Request], Awaitable[dict[str, Any]]],
) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def handle(request: web.Request) -> web.Response:
        try:
            return web.json_response(await answer(request))
        except ChoiceError as error:
            refusal = {"error": str(error), "code": error.code}
            return web.json_response(refusal, status=HTTPStatus.UNPROCESSABLE_CONTENT)

    return handle
