"""The brain's HTTP and WebSocket routes."""

import asyncio

from aiohttp import web

from ..chat.choice import ModelChoice
from ..identity import Identity
from ..scene import Scene
from ..turns.faculties import Faculties
from ..vision import Vision
from .chat_model import chat_model_routes
from .contract import contract_routes
from .guards import json_errors, limit_requests, require_token
from .life import life_routes
from .link import LinkRoutes
from .memory import memory_routes
from .status import StatusRoutes
from .stt import SttRoutes
from .tts import MAX_MESSAGE_BYTES, TtsRoutes
from .vision import vision_routes


def create_app(  # noqa: PLR0913 - wired once
    identity: Identity,
    faculties: Faculties,
    vision: Vision,
    scene: Scene,
    *,
    choice: ModelChoice,
    chat_tried: asyncio.Event,
) -> web.Application:
    """Put every route behind the guards."""
    hearing, chat, speaking = faculties.hearing, faculties.chat, faculties.speaking
    status = StatusRoutes(identity.id, hearing, speaking, chat.memory, chat_tried)
    stt, tts = SttRoutes(hearing), TtsRoutes(speaking)
    app = web.Application(
        middlewares=[json_errors, require_token(identity.token), limit_requests()],
        client_max_size=MAX_MESSAGE_BYTES,
    )
    app.add_routes(
        [
            web.get("/health", status.health),
            web.get("/info", status.info),
            web.post("/stt", stt.transcribe),
            web.post("/tts", tts.speak),
            web.get("/tts/stream", tts.speak_stream),
            web.get("/link", LinkRoutes(faculties, scene).link),
            *chat_model_routes(choice),
            *contract_routes(chat, scene),
            *life_routes(chat),
            *memory_routes(chat.memory),
            *vision_routes(vision),
        ]
    )
    return app
