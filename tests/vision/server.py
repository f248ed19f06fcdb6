"""The vision routes on a loopback socket, behind the brain's guards."""

from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from brain_server.api.guards import json_errors, limit_requests, require_token
from brain_server.api.vision import vision_routes
from brain_server.vision import Vision
from brain_server.vision.config import SightSettings
from custom_components.stackchan.brain.vision import VisionClient, VisionRefusedError

TOKEN = "a-token-for-the-tests"


@dataclass
class Eyes:
    client: VisionClient
    http: aiohttp.ClientSession
    url: str
    folder: Path


@asynccontextmanager
async def serve_vision(folder, **settings):
    folder.mkdir(exist_ok=True)
    app = web.Application(
        middlewares=[json_errors, require_token(TOKEN), limit_requests()]
    )
    async with Vision(SightSettings(**settings), folder) as vision:
        app.add_routes(vision_routes(vision))
        async with TestServer(app) as server:
            url = str(server.make_url(""))
            headers = {"Authorization": f"Bearer {TOKEN}"}
            async with aiohttp.ClientSession(url, headers=headers) as http:
                yield Eyes(VisionClient(http, url, TOKEN), http, url, folder)


async def refusal(request):
    with pytest.raises(VisionRefusedError) as caught:
        await request
    return caught.value


async def verdicts(client, frame):
    faces = (await client.faces(frame)).faces
    return [(face.who, face.name or face.reason) for face in faces]
