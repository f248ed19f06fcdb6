"""The routes under `/memory`."""

import asyncio
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime, tzinfo
from typing import Any

from aiohttp import web

from ..errors import LimitError, RequestError
from ..memory import Memory
from ..memory.schema import HOME
from ..memory.statements import MAX_FACT_CHARACTERS
from ..memory.turns import Turn
from ..memory.words import storable
from .guards import IDLE_SECONDS

MAX_BODY_BYTES = 64 << 20
MAX_TURNS = 100_000
MAX_TURN_CHARACTERS = 20_000
MAX_NAME_CHARACTERS = 200
MAX_QUERY_CHARACTERS = 4_000
DEFAULT_RESULTS, MAX_RESULTS = 10, 1_000
HOLD_SECONDS = 30
_YEARS = range(1900, 3000)


def memory_routes(memory: Memory) -> list[web.RouteDef]:
    """Return the routes, for an application that guards them."""
    routes = _Routes(memory)
    fact = rf"/memory/{HOME}/facts/{{id:[0-9]{{1,18}}}}"
    space = "/memory/{space:[^/]+}"
    return [
        web.get("/memory", routes.export),
        web.get(f"/memory/{HOME}/overview", routes.overview),
        web.post(f"/memory/{HOME}/facts", routes.add_fact),
        web.put(fact, routes.correct_fact),
        web.delete(f"/memory/{HOME}/facts", routes.erase_facts),
        web.post(f"{space}/turns", routes.add_turns),
        web.get(f"{space}/search", routes.search),
        web.delete(space, routes.erase_space),
    ]


@dataclass(frozen=True)
class _Routes:
    memory: Memory

    async def add_turns(self, request: web.Request) -> web.Response:
        space, items = _space(request), (await _body(request)).get("turns")
        if not isinstance(items, list):
            raise RequestError('Send {"turns": [{"id", "speaker", "text", "at"}]}')
        if len(items) > MAX_TURNS:
            raise LimitError(f"Send at most {MAX_TURNS} turns at a time")
        zone = self.memory.household.now().tzinfo
        turns = await asyncio.to_thread(
            lambda: [_turn(item, f"turns[{n}]", zone) for n, item in enumerate(items)]
        )
        return web.json_response({"added": await self.memory.add_turns(space, turns)})

    async def search(self, request: web.Request) -> web.Response:
        if "q" not in request.query:
            raise RequestError("Give the question as q")
        text = _text(request.query["q"], "q", MAX_QUERY_CHARACTERS, blank=True)
        limit = request.query.get("limit") or str(DEFAULT_RESULTS)
        if not (limit.isdecimal() and len(limit) < 9 and 0 < int(limit) <= MAX_RESULTS):  # noqa: PLR2004
            raise RequestError(f"limit: use a whole number from 1 to {MAX_RESULTS}")
        space = _space(request)
        hits = await self.memory.search(space, text, int(limit)) if text.strip() else []
        results = [{"id": h.id, "text": h.text, "speaker": h.speaker} for h in hits]
        return web.json_response({"results": results})

    async def overview(self, request: web.Request) -> web.Response:
        """Answer with the facts and today's usage, once they differ from `known`."""
        memory = self.memory
        with suppress(TimeoutError):
            await asyncio.wait_for(
                memory.changed(request.query.get("known", "")), HOLD_SECONDS
            )
        return web.json_response(
            {
                "revision": memory.revision,
                "problem": memory.problem,
                "facts": [
                    {"id": f.id, "text": f.text, "person": f.person, "kind": f.kind}
                    for f in memory.household.facts
                ],
                "usage": [asdict(line) for line in memory.ledger.today],
                "daily_tokens": memory.ledger.budget,
                "paused": memory.ledger.paused,
            }
        )

    async def add_fact(self, request: web.Request) -> web.Response:
        await self.memory.household.add_fact(await _fact_text(request))
        return web.json_response({"ok": True})

    async def correct_fact(self, request: web.Request) -> web.Response:
        text = await _fact_text(request)
        await self.memory.household.correct(int(request.match_info["id"]), text)
        return web.json_response({"ok": True})

    async def erase_facts(self, request: web.Request) -> web.Response:
        ids = (await _body(request)).get("ids")
        if not isinstance(ids, list) or not all(type(each) is int for each in ids):
            raise RequestError('Send {"ids": [...]}, with the numbers of the facts')
        known = {fact.id for fact in self.memory.household.everything}
        erasure = await self.memory.household.erase(known.intersection(ids))
        return web.json_response({"erased": erasure.facts})

    async def erase_space(self, request: web.Request) -> web.Response:
        await self.memory.household.erase_space(_space(request))
        return web.json_response({"ok": True})

    async def export(self, _request: web.Request) -> web.Response:
        return web.Response(
            body=await self.memory.export(), content_type="application/json"
        )


def _space(request: web.Request) -> str:
    return _text(request.match_info["space"], "The space", MAX_NAME_CHARACTERS)


async def _body(request: web.Request) -> dict[str, Any]:
    if (request.content_length or 0) > MAX_BODY_BYTES:
        raise LimitError(f"Send at most {MAX_BODY_BYTES >> 20} MiB at a time")
    async with asyncio.timeout(IDLE_SECONDS):
        content = await request.clone(client_max_size=MAX_BODY_BYTES).read()
    with suppress(ValueError, RecursionError):
        if isinstance(body := json.loads(content), dict):
            return body
    raise RequestError("The body must be a JSON object")


async def _fact_text(request: web.Request) -> str:
    return _text((await _body(request)).get("text"), "text", MAX_FACT_CHARACTERS)


def _text(value: object, name: str, limit: int, *, blank: bool = False) -> str:
    if not isinstance(value, str) or not (blank or storable(value).strip()):
        raise RequestError(f"{name}: give some text")
    if len(value) > limit:
        raise LimitError(f"{name}: use at most {limit} characters")
    return storable(value)


def _turn(item: object, name: str, zone: tzinfo | None) -> Turn:
    if not isinstance(item, dict):
        raise RequestError(f"{name}: give an object with id, speaker, text and at")
    try:
        at = datetime.fromisoformat(item["at"])
    except KeyError, TypeError, ValueError:
        at = None
    if at is None or at.year not in _YEARS:
        raise RequestError(f"{name}.at: give a time such as 2027-01-04T09:30:00+09:00")
    number = item.get("id")
    return Turn(
        id=_text(
            str(number) if type(number) is int else number,
            f"{name}.id",
            MAX_NAME_CHARACTERS,
        ),
        speaker=_text(
            item.get("speaker"), f"{name}.speaker", MAX_NAME_CHARACTERS, blank=True
        ),
        text=_text(item.get("text"), f"{name}.text", MAX_TURN_CHARACTERS, blank=True),
        at=at if at.tzinfo else at.replace(tzinfo=zone),
    )
