"""Choosing the chat model over the API."""

import asyncio
import json
import logging
import stat

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from brain_server.api.chat_model import chat_model_routes
from brain_server.api.guards import json_errors
from brain_server.chat.assembly import build_chat_and_choice
from brain_server.config import check_config
from demo.ports import free_port
from tests.brain.chat_stand_ins import ask, delta, says
from tests.stand_ins.vendor import KEY, Vendor


@pytest.fixture
def vendor(bench):
    async def start(**options):
        vendor = Vendor(**options)
        await bench.stack.enter_async_context(vendor.server)
        return vendor

    return start


@pytest.fixture
async def start(bench, tmp_path, caplog):
    caplog.set_level(logging.INFO)

    async def start(**settings):
        config = check_config(
            settings | {"remembering": {"embeddings": False}}, tmp_path
        )
        chat, choice = build_chat_and_choice(config, tmp_path)
        await bench.stack.enter_async_context(chat)
        app = web.Application(middlewares=[json_errors])
        app.add_routes(chat_model_routes(choice))
        client = await bench.stack.enter_async_context(TestClient(TestServer(app)))

        async def call(method, path="/chat/model", **body):
            text = await (await client.request(method, path, json=body)).text()
            assert KEY not in text
            return json.loads(text)

        return chat, call

    yield start
    assert all(KEY not in each.getMessage() for each in caplog.get_records("call"))


@pytest.mark.parametrize("engine", ["openai", "anthropic"])
async def test_a_choice_applies_at_once_and_outlives_a_restart(
    start, vendor, tmp_path, engine
):
    chat, call = await start()
    server = {"engine": engine, "url": (await vendor(key=KEY)).url, "api_key": KEY}
    assert (await call("POST", "/chat/models", **server))["models"] == ["big", "small"]
    assert (await call("PUT", **server, model="big"))["chosen"]["tools"]
    assert await ask(chat) == "I am big."
    file = tmp_path / "chat.json"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    chat, call = await start()
    assert await ask(chat) == "I am big."
    assert await call("DELETE") == {"chosen": None}
    assert "language model" in await ask(chat)
    assert not file.exists()


async def test_the_files_models_stand_behind_the_choice(start, vendor):
    listed, chosen = await vendor(), await vendor()
    chat, call = await start(chat=[{"url": listed.url, "model": "listed"}])
    await call("PUT", url=chosen.url, model="chosen")
    assert await ask(chat) == "I am chosen."
    await chosen.server.close()
    assert await ask(chat) == "I am listed."


async def test_a_stored_key_stays_with_its_address(start, vendor):
    first, second = await vendor(key=KEY), await vendor()
    chat, call = await start()
    await call("PUT", url=first.url, api_key=KEY, model="big")
    await call("PUT", url=f"{first.url}/", model="small")
    assert await ask(chat) == "I am small."
    other_engine = await call("PUT", engine="anthropic", url=first.url, model="big")
    assert other_engine["code"] == "key_refused"
    await call("POST", "/chat/models", url=second.url)
    await call("PUT", url=second.url, model="big")
    assert await ask(chat) == "I am big."
    assert set(second.keys_seen) == {None}


async def test_a_failed_trial_changes_nothing(start, vendor):
    server = await vendor(key=KEY)
    chat, call = await start()
    good = {"url": server.url, "api_key": KEY, "model": "big"}
    before = await call("PUT", **good)
    for change, code in (
        ({"model": "missing"}, "no_reply"),
        ({"api_key": f"{KEY}-old"}, "key_refused"),
        ({"api_key": f"{KEY} x"}, "bad_key"),
        ({"url": f"http://127.0.0.1:{free_port()}/v1"}, "no_reply"),
        ({"url": f"{server.url}/chat/completions"}, "bad_address"),
        ({"url": "http://127.0.0.1:99999"}, "bad_address"),
        ({"timeout": "soon"}, "bad_request"),
    ):
        assert (await call("PUT", **good | change))["code"] == code, change
    assert (await call("GET"), await ask(chat)) == (before, "I am big.")


async def test_no_request_names_a_program_or_a_variable(start, vendor, monkeypatch):
    monkeypatch.setenv("PRIVATE", KEY)
    server = await vendor()
    _, call = await start()
    assert (await call("PUT", engine="subscription", model="m"))[
        "code"
    ] == "bad_request"
    await call("PUT", url=server.url, model="m", api_key_env="PRIVATE")
    assert server.keys_seen == [None]


async def test_a_model_that_refuses_tools_is_kept_without_them(start, vendor):
    _, call = await start()
    answer = await call("PUT", url=(await vendor()).url, model="plain")
    assert answer["chosen"]["tools"] is False


async def test_listing(start, vendor):
    _, call = await start()
    lists, silent = await vendor(), await vendor(listed=None)
    bare = await call("POST", "/chat/models", url=lists.url.removesuffix("v1"))
    assert bare == {"url": lists.url, "models": ["big", "small"]}
    assert (await call("POST", "/chat/models", url=silent.url))["models"] == []
    await silent.server.close()
    gone = await call("POST", "/chat/models", url=f"http://127.0.0.1:{free_port()}")
    assert gone["code"] == "unreachable"


async def test_a_reply_under_way_outlives_a_change(start, vendor, bench):
    reached, go_on = asyncio.Event(), asyncio.Event()

    async def wait(_request):
        reached.set()
        await go_on.wait()

    slow = await bench.model(says("OK"), [delta(content="One, "), wait, *says("two.")])
    chat, call = await start()
    await call("PUT", url=str(slow.server.make_url("/v1")), model="m")
    reply = asyncio.create_task(ask(chat))
    await reached.wait()
    await call("PUT", url=(await vendor()).url, model="big")
    go_on.set()
    assert (await reply, await ask(chat)) == ("One, two.", "I am big.")


@pytest.mark.parametrize(
    ("stored", "replaced"), [('{"version": 2}', False), ("{", True), ("[]", True)]
)
async def test_an_unreadable_file(start, vendor, tmp_path, caplog, stored, replaced):
    (file := tmp_path / "chat.json").write_text(stored)
    _, call = await start()
    assert "No chosen model" in caplog.text
    answer = await call("PUT", url=(await vendor()).url, model="big")
    assert ("chosen" in answer, file.read_text() != stored) == (replaced, replaced)
