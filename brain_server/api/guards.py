"""What every request passes through: errors as JSON, the token and a head count."""

import asyncio
import hmac
import json
from http import HTTPStatus

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler, Middleware

from ..errors import EngineError, LimitError, RequestError

PUBLIC_PATH = "/health"
MAX_REQUESTS = 32
# The longest that a client may pause while it sends, or leave audio unread.
IDLE_SECONDS = 60

EXPLAINED_ERRORS = (RequestError, EngineError, TimeoutError)


def explain(error: Exception) -> tuple[HTTPStatus, str]:
    """Return the status and message for one of `EXPLAINED_ERRORS`."""
    match error:
        case LimitError():
            return HTTPStatus.CONTENT_TOO_LARGE, str(error)
        case RequestError():
            return HTTPStatus.BAD_REQUEST, str(error)
        case TimeoutError():
            return HTTPStatus.REQUEST_TIMEOUT, "The request stalled"
    return HTTPStatus.SERVICE_UNAVAILABLE, str(error)


@web.middleware
async def json_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Answer every refusal as `{"error": ...}`."""
    try:
        return await handler(request)
    except web.HTTPError as error:
        error.text = json.dumps({"error": error.text})
        error.content_type = "application/json"
        raise
    except EXPLAINED_ERRORS as error:
        status, message = explain(error)
        return web.json_response({"error": message}, status=status)


def require_token(token: str) -> Middleware:
    """Refuse requests that lack the bearer token."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        scheme, _, given = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
        if request.path == PUBLIC_PATH or (
            scheme.lower() == "bearer"
            and hmac.compare_digest(given.encode(errors="replace"), token.encode())
        ):
            return await handler(request)
        raise web.HTTPUnauthorized(
            text="Send the brain's token as 'Authorization: Bearer <token>'",
            headers={hdrs.WWW_AUTHENTICATE: "Bearer"},
        )

    return check


def limit_requests() -> Middleware:
    """Refuse work at once when too much is under way."""
    places = asyncio.Semaphore(MAX_REQUESTS)

    @web.middleware
    async def count(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path == PUBLIC_PATH:
            return await handler(request)
        if places.locked():
            raise web.HTTPTooManyRequests(
                text=f"The brain takes {MAX_REQUESTS} requests at a time"
            )
        async with places:
            return await handler(request)

    return count
