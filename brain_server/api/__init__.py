"""The brain's HTTP and WebSocket routes."""

from aiohttp import web

from ..identity import Identity
from ..speech.hearing import Hearing
from ..speech.speaking import Speaking
from .guards import json_errors, limit_requests, require_token
from .status import StatusRoutes
from .stt import SttRoutes
from .tts import MAX_MESSAGE_BYTES, TtsRoutes


def create_app(
    identity: Identity, hearing: Hearing, speaking: Speaking
) -> web.Application:
    """Put every route behind the guards."""
    status = StatusRoutes(identity.id, hearing, speaking)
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
        ]
    )
    return app
