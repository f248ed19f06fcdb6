import time
from contextlib import AsyncExitStack
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from brain_server.api.contract import contract_routes
from brain_server.api.guards import json_errors
from brain_server.api.life import life_routes
from brain_server.life.outreach import Occasion
from brain_server.scene import Scene
from tests.brain.chat_stand_ins import Bench

ZONE = "Asia/Tokyo"


class Wall:
    """The time of day, which stands still until it is set."""

    def __init__(self):
        self.set("2027-03-09 12:00")

    def set(self, local_time):
        moment = datetime.fromisoformat(local_time).replace(tzinfo=ZoneInfo(ZONE))
        self.now = moment.timestamp()

    def skip(self, minutes):
        self.now += 60 * minutes


class Brain:
    """A chat behind its routes."""

    def __init__(self, chat, http):
        self.chat, self.http = chat, http

    async def __call__(self, path, **body):
        method = "POST" if body else "GET"
        async with self.http.request(method, path, json=body or None) as response:
            assert response.status == 200, await response.text()
            return await response.json()

    async def tell(self, text, robot="a", **fields):
        return (await self("/voice-turn", text=text, deviceId=robot, **fields))["text"]

    async def report(self, robot="a", **fields):
        return await self("/life/report", robot=robot, **fields)

    async def offer(self, *occasions, robot="a", quota=3, language="en", **report):
        await self.report(robot, **report)
        return await self(
            "/life/reach-out",
            robot=robot,
            quota=quota,
            language=language,
            occasions=list(occasions or Occasion),
        )


@pytest.fixture
def wall(monkeypatch):
    wall = Wall()
    monkeypatch.setattr(time, "time", lambda: wall.now)
    return wall


@pytest.fixture
async def bench(tmp_path):
    async with AsyncExitStack() as stack:
        yield Bench(tmp_path, stack)


@pytest.fixture
def serve(bench, wall):
    """Start a brain. One that was running is stopped first."""
    running = AsyncExitStack()
    bench.stack.push_async_callback(running.aclose)

    async def serve(config=""):
        await running.aclose()
        chat = bench.build(f'time_zone = "{ZONE}"\n{config}')
        await running.enter_async_context(chat)
        app = web.Application(middlewares=[json_errors])
        app.add_routes(contract_routes(chat, Scene(bench.folder)) + life_routes(chat))
        client = TestClient(TestServer(app))
        return Brain(chat, await running.enter_async_context(client))

    return serve
