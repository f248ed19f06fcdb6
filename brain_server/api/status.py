"""Routes that say how the brain is and what it offers."""

import asyncio
from dataclasses import asdict, dataclass

from aiohttp import web

from .. import VERSION
from ..engines import Engine, State
from ..memory import Memory
from ..speech.hearing import Hearing
from ..speech.speaking import Speaking


@dataclass(frozen=True)
class StatusRoutes:
    """`GET /health` and `GET /info`."""

    brain_id: str
    hearing: Hearing
    speaking: Speaking
    memory: Memory
    chat_tried: asyncio.Event

    async def health(self, _request: web.Request) -> web.Response:
        """Tell anyone that the brain is up, and whether a turn would be quick."""
        parts = (self.hearing.ready, self.speaking.ready, self.memory.ready)
        ready = all(parts) and self.chat_tried.is_set()
        return web.json_response({"ok": True, "ready": ready, "version": VERSION})

    async def info(self, _request: web.Request) -> web.Response:
        """List languages and voices, and the state of each model in use."""
        engines: list[Engine] = [*self.hearing.engines, *self.speaking.engines]
        statuses = dict.fromkeys(
            [*(each.status for each in engines), self.memory.status]
        )
        return web.json_response(
            {
                "id": self.brain_id,
                "version": VERSION,
                "stt_languages": self.hearing.languages,
                "voices": [
                    {"id": voice.id, "name": voice.name, "language": language}
                    for voice in (engine.voice for engine in self.speaking.engines)
                    for language in voice.languages
                ],
                "models": [
                    asdict(each) for each in statuses if each.state is not State.UNUSED
                ],
            }
        )
