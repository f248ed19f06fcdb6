"""The routes of the inner life."""

import time
from dataclasses import dataclass

import probatio
from aiohttp import web
from probatio import All, Length, Optional, Range, Required

from ..chat import Chat
from ..chat.reaching import reach_out
from ..chat.types import Situation
from ..life import Report
from ..life.outreach import Occasion
from .bodies import NAME, read_body, shape

MAX_PATS = 100
MAX_QUOTA = 24
_FLAGS = ("charging", "asleep", "guest", "seen", "home", "talked", "shaken")
_REPORT = shape(
    {
        Required("robot"): NAME,
        "time_zone": NAME,
        "battery": All(int, Range(0, 100)),
        "pats": All(int, Range(0, MAX_PATS)),
        **dict.fromkeys(_FLAGS, bool),
    }
)
_REACH_OUT = shape(
    {
        Required("robot"): NAME,
        Required("occasions"): [probatio.Coerce(Occasion)],
        Required("quota"): All(int, Range(0, MAX_QUOTA)),
        "language": NAME,
        "child_safe": bool,
        Optional("people"): All([str], Length(max=50), probatio.Coerce(tuple)),
    }
)


def life_routes(chat: Chat) -> list[web.RouteDef]:
    """Return the routes, for an application that guards them."""
    routes = _Routes(chat)
    return [
        web.get("/life", routes.show),
        web.post("/life/report", routes.report),
        web.post("/life/reach-out", routes.reach_out),
    ]


@dataclass(frozen=True)
class _Routes:
    chat: Chat

    async def show(self, _request: web.Request) -> web.Response:
        return web.json_response(self.chat.life.show())

    async def report(self, request: web.Request) -> web.Response:
        chat, body = self.chat, await read_body(request, _REPORT)
        chat.clock.reported = body.pop("time_zone", chat.clock.reported)
        report = Report(**body)
        before = chat.life.last_report(report.robot)
        chat.life.report(report)
        if not report.guest:
            chat.visits.end(report.robot)
            if report.seen is not None and not (before and before.seen == report.seen):
                chat.surroundings.set_presence(present=report.seen, since=time.time())
        return await self.show(request)

    async def reach_out(self, request: web.Request) -> web.Response:
        body = await read_body(request, _REACH_OUT)
        allowed, quota = body.pop("occasions"), body.pop("quota")
        chosen = await reach_out(self.chat, Situation(**body), allowed, quota)
        return web.json_response(
            {"occasion": chosen[0], "say": chosen[1]} if chosen else {}
        )
