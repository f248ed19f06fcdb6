"""A real memory behind its routes, with a clock to set and a scripted model."""

import json
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from brain_server.api.guards import json_errors
from brain_server.api.memory import memory_routes
from brain_server.memory import Memory, MemorySettings

# A Monday.
START = datetime.fromisoformat("2027-01-04T18:00:00+09:00")


@dataclass
class Model:
    """Answers in turn with JSON values, errors to raise, or functions to await."""

    answers: list = field(default_factory=list)
    asked: list = field(default_factory=list)
    context_tokens: int = 8192

    async def complete(self, system, message):
        self.asked.append(message)
        answer = self.answers.pop(0)
        if isinstance(answer, Exception):
            raise answer
        if callable(answer):
            answer = await answer()
        return answer if isinstance(answer, str) else json.dumps(answer)


@dataclass
class Rig:
    folder: Path
    now: datetime = START
    memory: Memory = None
    http: TestClient = None

    @property
    def facts(self):
        return [fact.text for fact in self.memory.household.facts]

    @property
    def candidates(self):
        return [f.text for f in self.memory.household.everything if not f.standing]

    def holds(self, word):
        """Whether a word is anywhere in the bytes of the files."""
        files = self.folder.glob("memory.sqlite3*")
        return any(word.lower().encode() in f.read_bytes().lower() for f in files)

    async def say(self, text, reply="I see.", robot="desk", speaker="", **options):
        """Take one turn as the brain does, and return the reply."""
        command = await self.memory.command(text, robot, speaker=speaker, **options)
        if command:
            return await command.run()
        await self.memory.store(robot, text, reply, speaker)
        return reply

    async def wait(self, **duration):
        self.now += timedelta(**duration)
        await self.memory.upkeep.round()

    async def post(self, *texts, space="notes", first=0, **fields):
        turns = [
            {"id": str(n), "speaker": "Ann", "text": text, "at": START.isoformat()}
            | fields
            for n, text in enumerate(texts, first)
        ]
        response = await self.http.post(f"/memory/{space}/turns", json={"turns": turns})
        assert response.status == 200, await response.text()
        return (await response.json())["added"]

    async def search(self, question, limit=10, space="notes"):
        params = {"q": question, "limit": limit}
        response = await self.http.get(f"/memory/{space}/search", params=params)
        assert response.status == 200, await response.text()
        return [each["text"] for each in (await response.json())["results"]]

    async def export(self):
        return await (await self.http.get("/memory")).json()


@asynccontextmanager
async def opened(folder, model=None, routes=(), **settings):
    rig = Rig(folder)
    chosen = MemorySettings(**{"embeddings": False, "learn_after": 3600} | settings)
    rig.memory = Memory(chosen, folder, model=model, now=lambda: rig.now)
    app = web.Application(middlewares=[json_errors])
    app.add_routes([*memory_routes(rig.memory), *routes])
    async with rig.memory, TestClient(TestServer(app)) as rig.http:
        yield rig
