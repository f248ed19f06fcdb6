"""Reading a request's JSON object against a shape."""

import asyncio
import json
from contextlib import suppress
from typing import Any

import probatio
from aiohttp import web

from ..config_rules import describe
from ..errors import LimitError, RequestError
from .guards import IDLE_SECONDS

MAX_BODY_BYTES = 64 * 1024
NAME = probatio.All(str, probatio.Length(max=100))


def shape(fields: dict[Any, Any]) -> probatio.Schema:
    """Return a shape that ignores unknown fields."""
    return probatio.Schema(fields, extra=probatio.REMOVE_EXTRA)


async def read_body(
    request: web.Request, shape: probatio.Schema, limit: int = MAX_BODY_BYTES
) -> dict[str, Any]:
    """Return a body's fields that are not null, or raise `RequestError`."""
    if (request.content_length or 0) > limit:
        raise LimitError(f"This body may have {limit} bytes at most")
    sent = await asyncio.wait_for(
        request.clone(client_max_size=limit).read(), IDLE_SECONDS
    )
    with suppress(ValueError, RecursionError):
        if isinstance(body := json.loads(sent), dict):
            json.dumps(body, ensure_ascii=False).encode()  # Fails on a lone surrogate.
            given = {key: value for key, value in body.items() if value is not None}
            return check(shape, given)
    raise RequestError("Send a JSON object in UTF-8")


def check(shape: probatio.Schema, given: dict[str, Any]) -> dict[str, Any]:
    """Return the fields, or raise a `RequestError` that names each wrong one."""
    try:
        return dict(shape(given))
    except probatio.MultipleInvalid as error:
        raise RequestError("; ".join(map(describe, error.errors))) from error
