"""The guards, the status routes, discovery, and the client against wrong servers."""

import asyncio
import io
import json
import stat
import tomllib
from contextlib import AsyncExitStack

import pytest
from aiohttp import web
from zeroconf.asyncio import AsyncServiceBrowser, AsyncZeroconf

from brain_server import VERSION
from brain_server.api.guards import MAX_REQUESTS
from custom_components.stackchan.brain import (
    BrainAuthError,
    BrainClient,
    BrainError,
    BrainInfo,
    BrainUnreachableError,
    BrainVoice,
)

from .process import ROOT, stream

CALLS = {
    "info": lambda client: client.info(),
    "transcribe": lambda client: client.transcribe(stream(bytes(2)), "en"),
    "synthesize": lambda client: anext(client.synthesize(stream("Hi."), "en", None)),
}
every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


async def test_health_needs_no_token(session, brain):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    health = await (await session.get(f"{brain.url}/health")).json()
    assert health == {"ok": True, "ready": True, "version": project["version"]}


async def test_info_lists_languages_and_voices(client):
    info = await client.info()
    assert {"en", "zh", "ja"} <= set(info.stt_languages)
    assert info.voices[0] == BrainVoice(
        "en_US-ljspeech-medium", "ljspeech (medium)", "en-US"
    )
    assert "zh-CN" in {voice.language for voice in info.voices}
    assert BrainInfo.from_dict(json.loads(json.dumps(info.as_dict()))) == info


def test_only_its_owner_can_read_the_token(brain):
    assert stat.S_IMODE((brain.folder / "token").stat().st_mode) == 0o600


@every_call
@pytest.mark.parametrize("token", ["", "wrong", "naïve\ntoken"])
async def test_a_wrong_token_is_refused(session, brain, call, token):
    with pytest.raises(BrainAuthError):
        await call(BrainClient(session, brain.url, token))


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [
        ("/tts", b"{", 400),
        ("/tts", b"\xff", 400),
        ("/tts", b"[" * 200_000, 400),
        ("/tts", b'{"text": " "}', 400),
        ("/tts", b'{"text": "Hi", "voice": 3}', 400),
        ("/tts", b'{"text": "Hi", "language": "tlh"}', 400),
        ("/tts", json.dumps({"text": "a" * 20_001}).encode(), 413),
        ("/tts", bytes(300_000), 413),
        ("/stt", bytes(3), 400),
        ("/stt", b"RIFF" + bytes(40), 400),
        ("/stt", bytes(61 * 32_000), 413),
        ("/info", b"", 405),
        ("/nothing", b"", 404),
    ],
    ids=lambda value: repr(value)[:20],
)
async def test_bad_requests_get_a_json_error(http, route, body, status):
    response = await http.post(route, data=io.BytesIO(body))
    assert response.status == status
    assert (await response.json())["error"]


async def test_a_full_brain_refuses_and_recovers(http):
    async with AsyncExitStack() as sockets:
        for _ in range(MAX_REQUESTS):
            await sockets.enter_async_context(http.ws_connect("/tts/stream"))
        assert (await http.get("/info")).status == 429
        assert (await http.get("/health")).ok
    assert (await http.get("/info")).ok


async def test_the_brain_announces_itself_without_its_token(brain, client):
    kind, names = "_stackchan-brain._tcp.local.", asyncio.Queue()
    wanted = {"id": (await client.info()).id, "version": VERSION}
    async with (
        asyncio.timeout(30),
        AsyncZeroconf(interfaces=["127.0.0.1"]) as zeroconf,
        AsyncServiceBrowser(
            zeroconf.zeroconf, kind, [lambda name, **_: names.put_nowait(name)]
        ),
    ):
        service = None
        while not service or service.decoded_properties != wanted:
            service = await zeroconf.async_get_service_info(kind, await names.get())
    assert service.parsed_addresses() == ["127.0.0.1"]
    assert brain.url.endswith(f":{service.port}")


@every_call
@pytest.mark.parametrize(
    "body",
    ["<html>", "[]", '{"id": "a", "version": "1"}', " " * 2_000_000],
    ids=["html", "list", "partial", "huge"],
)
async def test_another_server_is_not_taken_for_a_brain(
    aiohttp_raw_server, session, call, body
):
    async def answer(_request):
        return web.Response(text=body)

    url = str((await aiohttp_raw_server(answer)).make_url(""))
    with pytest.raises(BrainError) as failure:
        await call(BrainClient(session, url, "token"))
    assert type(failure.value) is BrainError


@every_call
async def test_a_stopped_server_is_unreachable(aiohttp_server, session, call):
    server = await aiohttp_server(web.Application())
    url = str(server.make_url(""))
    await server.close()
    with pytest.raises(BrainUnreachableError):
        await call(BrainClient(session, url, "token"))


async def test_speech_that_breaks_off_is_not_taken_for_whole(
    aiohttp_raw_server, session
):
    async def break_off(request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_bytes(b"RIFF")
        return socket

    url = str((await aiohttp_raw_server(break_off)).make_url(""))
    wav = BrainClient(session, url, "token").synthesize(stream("Hi."), "en", None)
    assert await anext(wav) == b"RIFF"
    with pytest.raises(BrainUnreachableError):
        await anext(wav)
