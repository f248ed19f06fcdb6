"""The HTTP contract, as its clients see it."""

import base64
import json
import time

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from brain_server.api.contract import contract_routes
from brain_server.api.guards import json_errors
from brain_server.errors import EngineError
from brain_server.scene import Scene

from .chat_stand_ins import claude_says, says

FRAME = base64.b64encode(b"\xff\xd8" + b"frame" * 100_000).decode()


class Api:
    def __init__(self, http, scene):
        self.http, self.scene = http, scene

    async def __call__(self, path, **body):
        method = "POST" if body else "GET"
        async with self.http.request(method, path, json=body or None) as response:
            assert response.status == 200, await response.text()
            return await response.json()


@pytest.fixture
def serve(bench):
    async def serve(config=""):
        scene = Scene(bench.folder)
        app = web.Application(middlewares=[json_errors], client_max_size=1000)
        app.add_routes(contract_routes(await bench.chat(config), scene))
        client = TestClient(TestServer(app))
        return Api(await bench.stack.enter_async_context(client), scene)

    return serve


async def test_the_real_brain_serves_every_route_behind_its_token(brain, http):
    async with aiohttp.ClientSession(brain.url) as stranger:
        for route in contract_routes(None, None):
            async with stranger.request(route.method, route.path) as response:
                assert response.status == 401
    async with http.post("/voice-turn", json={"text": "こんにちは"}) as response:
        assert "言語モデル" in (await response.json())["reply"]


VOICE = {"reply": "Hi.", "mode": "voice"}
QUIET = {"reply": "Hi.", "mode": "quiet"}
SILENT = {"reply": "", "mode": "silent"}
CHANGED = {"sceneChanged": True}


@pytest.mark.parametrize(
    ("mode", "via", "tag", "answer", "mode_after"),
    [
        ("voice", "local", "voice/nod", VOICE, "voice"),
        ("quiet", "local", "voice", QUIET, "quiet"),
        ("silent", "local", "voice/shy", SILENT | {"face": "shy"}, "silent"),
        ("off", "local", "voice/nod", SILENT, "off"),
        ("auto", "local", "", VOICE, "auto"),
        ("auto", "local", "silent", SILENT | {"face": "ack"}, "auto"),
        ("auto", "vps", "voice", QUIET, "auto"),
        ("voice", "local", "voice setmode=off", SILENT | CHANGED, "off"),
        ("voice", "local", "setled=off", VOICE | CHANGED, "voice"),
        ("quiet", "local", "setmode=voice", QUIET, "quiet"),
        ("off", "local", "setmode=auto", SILENT, "off"),
    ],
)
async def test_a_turn_obeys_the_mode(bench, serve, mode, via, tag, answer, mode_after):
    model = await bench.model(says("Hi. ", f"[[ch: {tag}]]"))
    api = await serve(model.entry())
    await api("/scene", mode=mode)
    assert await api("/voice-turn", text="Hi", via=via) == answer | {"text": "Hi."}
    assert (await api("/scene"))["mode"] == mode_after


async def test_silence_ordered_in_mid_reply_holds_for_that_reply(bench, serve):
    model = await bench.model([lambda _: api("/scene", mode="silent"), *says("Hi.")])
    api = await serve(model.entry())
    assert (await api("/voice-turn", text="Hi"))["reply"] == ""


async def test_a_long_turn_speaks_one_soft_remark(bench, serve):
    model = await bench.model(says("Mm, Dr. Lee again.\nThe full story."))
    api = await serve(model.entry())
    assert await api("/voice-turn", text="…", longForm=True) == {
        "reply": "Mm, Dr. Lee again.",
        "text": "Mm, Dr. Lee again.\nThe full story.",
        "mode": "quiet",
    }


async def test_the_prompt_has_presence_motion_place_and_the_devices_history(
    bench, serve
):
    model = await bench.model(says("<think>Hm</think>Hi. [[ch: voice]]"))
    api = await serve(f"place = 'Kyoto'\ntime_zone = 'Asia/Tokyo'\n{model.entry()}")
    since = (time.time() - 600) * 1000
    assert await api("/events/presence", present=True, sinceTs=since, gapMin=3) == {
        "ok": True
    }
    for device in "aba":
        await api("/voice-turn", text=device, deviceId=device, shaking=True, via=None)
    last = model.requests[-1]
    assert [message["content"] for message in last.body["messages"][1:-1]] == [
        "a",
        "Hi.",
    ]
    for fact in ("JST", "Kyoto", "in sight for 1", "carried"):
        assert fact in last.message


async def test_a_failed_turn_is_an_apology_in_the_users_language(bench, serve):
    api = await serve((await bench.model([500])).entry())
    assert (await api("/voice-turn", text="你好吗"))["reply"].startswith("抱歉")
    await api("/scene", mode="silent")
    answer = await api("/voice-turn", text="Hello")
    assert (answer["reply"], answer["face"], answer["text"][:5]) == ("", "sad", "Sorry")


async def test_its_own_mode_survives_a_restart(serve):
    api = await serve()
    assert await api("/scene") == {"mode": "voice", "led": "auto"}
    await api("/scene", mode="silent")
    await api("/scene", led="on")
    assert await (await serve())("/scene") == {"mode": "silent", "led": "on"}


@pytest.mark.parametrize(
    "stored", ["", "[]", json.dumps({"version": 2, "mode": "voice", "led": "on"})]
)
async def test_an_unreadable_mode_is_silence_and_stays_on_disk(bench, serve, stored):
    (file := bench.folder / "scene.json").write_text(stored)
    api = await serve()
    assert await api("/scene") == {"mode": "silent", "led": "off"}
    assert (await api("/scene", mode="voice"))["mode"] == "voice"
    assert file.read_text() == stored


async def test_a_linked_home_assistant_holds_the_mode(bench, serve):
    api, asked = await serve((await bench.model(says("[[setled=on]]Hi."))).entry()), []

    async def relay(method, params):
        asked.append((method, params))
        return {"mode": "quiet", "led": "on", "say": "Rain."}

    api.scene.relay = relay
    assert await api("/morning-brief") == {"say": "Rain."}
    assert await api("/scene", mode="off") == {"mode": "quiet", "led": "on"}
    assert (await api("/voice-turn", text="Hi", deviceId="a"))["mode"] == "quiet"
    assert asked == [
        ("morning_brief", {}),
        ("scene.set", {"mode": "off", "by": "person"}),
        ("scene.get", {"robot": "a"}),
        ("scene.set", {"robot": "a", "led": "on", "by": "model"}),
    ]


async def test_what_home_assistant_leaves_open_is_answered_here(serve):
    async def relay(*_):
        return {}

    api = await serve()
    api.scene.relay = relay
    assert (await api("/scene", mode="off"))["mode"] == "off"
    days = {time.strftime("%A")}
    brief = await api("/morning-brief")
    assert any(day in brief["say"] for day in days | {time.strftime("%A")})


async def test_a_mode_that_cannot_be_learnt_is_silence(serve):
    async def relay(*_):
        raise EngineError("gone")

    api = await serve()
    api.scene.relay = relay
    assert (await api.http.get("/scene")).status == 503
    answer = await api("/voice-turn", text="Hi")
    assert answer["text"]
    assert answer["reply"] == ""


@pytest.mark.parametrize(
    ("engine", "script"), [("openai", says), ("anthropic", claude_says)]
)
async def test_a_frame_reaches_only_the_vision_entry(bench, serve, engine, script):
    eyes = await bench.model(script("A cat sits, alone. It is sad."))
    model = await bench.model(says("Hi."))
    api = await serve(model.entry() + eyes.entry("vision", engine=engine))
    answer = await api("/events/observe", imageB64=FRAME)
    assert answer == {"ok": True, "observation": "A cat sits, alone."}
    assert FRAME in str(eyes.requests[0].message)
    await api("/voice-turn", text="Hi")
    [seen] = model.requests
    assert "A cat sits" in seen.message
    assert FRAME[:50] not in str(seen.body)
    stored = b"".join(file.read_bytes() for file in bench.folder.glob("*.*"))
    assert b"frameframe" not in stored
    assert FRAME[:40].encode() not in stored


async def test_without_a_vision_entry_a_frame_is_skipped(bench, serve):
    model = await bench.model(says("Hi."))
    api = await serve(model.entry())
    assert (await api("/events/observe", imageB64=FRAME)).keys() == {"ok", "skipped"}
    assert not model.requests


BAD_BODIES = [
    ("/voice-turn", "text", 400, "JSON object"),
    ("/voice-turn", "[" * 60_000, 400, "JSON object"),
    ("/voice-turn", '{"text": "\\ud83d"}', 400, "UTF-8"),
    ("/voice-turn", "{}", 400, "text: required"),
    ("/voice-turn", '{"text": " "}', 400, "text: length"),
    ("/voice-turn", '{"text": "a", "deviceId": 1}', 400, "deviceId: expected"),
    ("/voice-turn", json.dumps({"text": "a" * 8001}), 400, "at most 8000"),
    ("/voice-turn", " " * 70_000, 413, "65536 bytes"),
    ("/scene", "{}", 400, '"mode", "led" or both'),
    ("/scene", '{"mode": ["loud"]}', 400, "mode: use one of voice"),
    ("/events/presence", '{"present": "yes", "sinceTs": 1}', 400, "present:"),
    ("/events/presence", '{"present": true, "sinceTs": NaN}', 400, "sinceTs:"),
    ("/events/observe", '{"imageB64": "é!"}', 400, "imageB64:"),
    ("/events/observe", '{"imageB64": "AAAA", "mediaType": "a"}', 400, "mediaType:"),
]


async def test_a_bad_body_is_refused_with_the_reason(serve):
    api = await serve()
    for path, body, status, reason in BAD_BODIES:
        async with api.http.post(path, data=body) as response:
            assert response.status == status, body[:50]
            assert reason in (await response.json())["error"]


async def test_a_festive_day_is_passed_on(serve):
    api = await serve()
    scene = {"mode": "quiet", "led": "auto", "festive": {"active": True, "title": "A"}}

    async def relay(method, params):
        return scene

    api.scene.relay = relay
    assert await api("/scene") == scene


async def test_a_question_about_a_frame_is_answered_and_not_kept(bench, serve):
    eyes, model = (
        await bench.model(says("Two. Both red.")),
        await bench.model(says("OK")),
    )
    api = await serve(eyes.entry("vision") + model.entry())
    answer = await api(
        "/events/observe", imageB64="AAAA", question="How many cups?", language="ja"
    )
    assert answer["observation"] == "Two. Both red."
    assert "How many cups?" in (asked := eyes.requests[0].message[0]["text"])
    assert asked.endswith("ja.")
    await api("/voice-turn", text="Hello")
    assert "Two" not in model.requests[0].message


async def test_home_assistants_word_on_a_guest_holds_for_a_turn(bench, serve):
    model = await bench.model(says("OK"))
    api = await serve(model.entry())
    await api("/voice-turn", text="The key is in the teapot")

    async def relay(method, params):
        return {"mode": "voice", "led": "auto", "guest": True}

    api.scene.relay = relay
    await api("/voice-turn", text="Where is the key?")
    assert "teapot" not in json.dumps(model.requests[-1].body)
    assert "guest" not in await api("/scene")
