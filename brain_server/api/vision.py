"""The routes under `/vision`."""

import asyncio
import io
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from ..vision import Vision
from ..vision.errors import Code, VisionError
from ..vision.household import tidy_name
from .guards import IDLE_SECONDS

MAX_FRAME_BYTES = 16 << 20
MAX_PHOTO_BYTES = 64 << 20
# Half of the server's places, so that sight cannot crowd speech out.
MAX_WAITING = 16
MAX_UPLOADS = 2

_STATUSES = {
    Code.IMAGE_TOO_LARGE: HTTPStatus.CONTENT_TOO_LARGE,
    Code.UNKNOWN_PERSON: HTTPStatus.NOT_FOUND,
} | dict.fromkeys(
    (
        Code.BUSY,
        Code.DETECTION_UNAVAILABLE,
        Code.LOADING,
        Code.RECOGNITION_UNAVAILABLE,
        Code.STORAGE_FAILED,
    ),
    HTTPStatus.SERVICE_UNAVAILABLE,
)
_FLAGS = {"0": False, "false": False, "1": True, "true": True}

type Answer = dict[str, Any]


def vision_routes(vision: Vision) -> list[web.RouteDef]:
    """Return the routes, for an application that guards them."""
    routes = _Routes(vision)
    person = "/vision/people/{name:(?s:.*)}"
    return [
        web.post("/vision/faces", routes.serve(routes.faces)),
        web.get("/vision/status", routes.serve(lambda _: vision.status())),
        web.get("/vision/people", routes.serve(routes.people)),
        web.post(person, routes.serve(routes.enrol)),
        web.delete(person, routes.serve(routes.forget)),
        web.delete("/vision/baselines", routes.serve(routes.reset_baselines)),
    ]


class _Routes:
    def __init__(self, vision: Vision) -> None:
        self._vision = vision
        self._places = asyncio.Semaphore(MAX_WAITING)
        self._uploads = asyncio.Semaphore(MAX_UPLOADS)

    def serve(self, answer: Callable[[web.Request], Awaitable[Answer]]) -> Handler:
        """Return a handler with a bounded queue, whose refusals carry their code."""

        async def queued(request: web.Request) -> Answer:
            if self._places.locked():
                reason = f"Sight takes {MAX_WAITING} requests at a time"
                raise VisionError(Code.BUSY, reason)
            async with self._places:
                return await answer(request)

        async def handle(request: web.Request) -> web.Response:
            try:
                return web.json_response(await queued(request))
            except VisionError as error:
                return web.json_response(
                    {"error": str(error), "code": error.code, **error.details},
                    status=_STATUSES.get(error.code, HTTPStatus.BAD_REQUEST),
                )

        return handle

    async def faces(self, request: web.Request) -> Answer:
        identify = _flag(request, "identify", "1")
        expression = _flag(request, "expression", "0")
        frame = await _read_image(request, MAX_FRAME_BYTES)
        return await self._vision.faces(frame, identify=identify, expression=expression)

    async def people(self, _request: web.Request) -> Answer:
        people = await self._vision.people()
        return {"people": [{"name": n, "photos": people[n]} for n in sorted(people)]}

    async def enrol(self, request: web.Request) -> Answer:
        name = tidy_name(request.match_info["name"])
        distinct = _flag(request, "distinct", "0")
        async with self._uploads:  # The others wait unread, which bounds the memory.
            photo = await _read_image(request, MAX_PHOTO_BYTES)
            return await self._vision.enrol(name, photo, distinct=distinct)

    async def forget(self, request: web.Request) -> Answer:
        await self._vision.forget(tidy_name(request.match_info["name"]))
        return {}

    async def reset_baselines(self, _request: web.Request) -> Answer:
        await self._vision.reset_baselines()
        return {}


def _flag(request: web.Request, key: str, default: str) -> bool:
    value = _FLAGS.get(request.query.get(key, default).lower())
    if value is None:
        raise VisionError(Code.BAD_OPTION, f"Write {key}=0 or {key}=1")
    return value


async def _read_image(request: web.Request, limit: int) -> bytes:
    too_large = f"The image file is too large: the limit is {limit >> 20} MB"
    if (request.content_length or 0) > limit:
        raise VisionError(Code.IMAGE_TOO_LARGE, too_large)
    body = io.BytesIO()
    async with asyncio.timeout(IDLE_SECONDS):
        async for chunk in request.content.iter_any():
            if body.tell() + len(chunk) > limit:
                raise VisionError(Code.IMAGE_TOO_LARGE, too_large)
            body.write(chunk)
    return body.getvalue()
