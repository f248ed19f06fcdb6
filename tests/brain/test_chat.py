"""Prompts, engines, fallback and history, against scripted models."""

import asyncio
import json
import logging
import socket
from contextlib import aclosing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from brain_server.chat import fallback
from brain_server.chat.types import Cue, Words
from brain_server.errors import EngineError

from .chat_stand_ins import (
    Home,
    ask,
    break_off,
    claude_says,
    delta,
    hang,
    items,
    remember,
    says,
    start,
)


@pytest.mark.parametrize(
    ("language", "word"),
    [("en-GB", "config"), ("zh-CN", "配置"), ("ja", "設定"), ("de", "config")],
)
async def test_with_no_model_it_says_how_to_connect_one(bench, language, word):
    assert word in await ask(await bench.chat(), language=language)


async def test_set_up_tries_a_minimal_real_turn_and_keeps_the_connection(bench, caplog):
    good, bad = await bench.model(says("OK")), await bench.model([404])
    chat = await bench.chat(good.entry() + bad.entry())
    await chat.warm_up()
    assert "HTTP 404 (check url and model)" in caplog.text
    assert "refused: Say OK." in caplog.text
    assert await ask(chat) == "OK"
    trial, turn = good.requests
    assert turn.path == "/v1/chat/completions"
    assert turn.body.keys() == {"model", "messages", "stream"}
    assert turn.port == trial.port


async def test_extra_fields_are_sent_and_tools_can_be_left_out(bench):
    model = await bench.model(says("OK"))
    chat = await bench.chat(model.entry(tools=False) + "extra = { seed = 1 }")
    await ask(chat, home=Home())
    assert model.requests[0].body["seed"] == 1
    assert "tools" not in model.requests[0].body


@pytest.mark.parametrize(
    ("engine", "header"), [("openai", "authorization"), ("anthropic", "x-api-key")]
)
async def test_a_key_goes_only_to_its_own_entry(bench, monkeypatch, engine, header):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Key: ambient")
    monkeypatch.setenv("MINE", "secret")
    first, second = await bench.model([500]), await bench.model([500])
    config = first.entry(engine=engine, api_key_env="MINE") + second.entry(
        engine=engine
    )
    with pytest.raises(EngineError, match=r"HTTP 500.*HTTP 500"):
        await ask(await bench.chat(config))
    [keyed], [plain] = first.requests, second.requests
    assert keyed.headers[header].endswith("secret")
    assert header not in plain.headers
    assert "ambient" not in str([keyed, plain])


async def test_what_varies_comes_after_a_stable_prefix(bench):
    (bench.folder / "persona.md").write_text("# You\r\nA pirate.", "utf-8-sig")
    model = await bench.model(says("OK"))
    chat = await bench.chat(model.entry())
    await remember(chat, "a", "One", "Two")
    days = {f"{datetime.now(ZoneInfo('Asia/Tokyo')):%A %Y-%m-%d}"}
    await ask(
        chat, "Three", instructions="A lamp.", place="Kyoto", time_zone="Asia/Tokyo"
    )
    days.add(f"{datetime.now(ZoneInfo('Asia/Tokyo')):%A %Y-%m-%d}")
    await ask(chat, instructions="A lamp.", mode="quiet", long_form=True, time_zone="?")
    first, second = model.requests
    system, *earlier, _ = first.body["messages"]
    assert second.body["messages"][:-1] == [system, *earlier]
    assert system["content"].startswith("# You\nA pirate.")
    assert system["content"].endswith("A lamp.")
    assert [message["content"] for message in earlier] == ["One", "Two"]
    assert any(day in first.message for day in days)
    assert "JST. Place: Kyoto." in first.message
    assert first.message.endswith("\nThree")
    assert "soft remark" in second.message


async def test_anthropic_gets_cache_markers_and_no_empty_message(bench):
    model = await bench.model(claude_says("OK"))
    chat = await bench.chat(model.entry(engine="anthropic"))
    await remember(chat, "a", "Stop", "")
    assert await ask(chat) == "OK"
    [seen] = model.requests
    assert seen.path == "/v1/messages"
    assert "anthropic-version" in seen.headers
    assert "cache_control" in seen.body["system"][0]
    assert seen.body["messages"][1]["content"] == [
        {"type": "text", "text": "…", "cache_control": {"type": "ephemeral"}}
    ]
    assert "cache_control" not in seen.message[0]


async def test_first_words_stream_although_tools_are_offered(bench):
    model = await bench.model([delta(content="Sure,"), hang])
    async with aclosing(start(await bench.chat(model.entry()), home=Home())) as reply:
        assert await anext(reply) == Words("Sure,")


@pytest.mark.parametrize(
    ("chunks", "expected"),
    [
        (["[[ch: qu", "iet]] Hi"], [Cue(channel="quiet"), Words("Hi")]),
        (["Hi", "[[ch: silent]]"], [Cue(channel="silent"), Words("Hi")]),
        (["Hi", "😊"], [Cue(face="happy"), Cue(channel="voice"), Words("Hi")]),
    ],
)
async def test_in_auto_the_channel_comes_before_any_words(bench, chunks, expected):
    model = await bench.model(says(*chunks))
    assert await items(await bench.chat(model.entry()), mode="auto") == expected
    assert "Start your reply with the tag" in model.requests[0].message


async def test_in_auto_words_that_were_only_held_allow_a_fallback(bench):
    first = await bench.model([delta(content="Lost"), break_off])
    second = await bench.model(says("Hi"))
    assert (
        await ask(await bench.chat(first.entry() + second.entry()), mode="auto") == "Hi"
    )


def endlessly(step):
    async def repeat(request):
        while True:
            await request.writer.write(step)
            await asyncio.sleep(0.02)

    return repeat


REASONING = f"data: {json.dumps(delta(reasoning_content='Hm'))}\n\n".encode()
FAILURES = {
    "refuses": [429],
    "hangs": [delta(role="assistant"), hang],
    "only pings": [endlessly(b": ping\n\n")],
    "reasons for ever": [endlessly(REASONING)],
    "only reasons": says("<think>", "Hm"),
    "says nothing": says(" \n"),
    "breaks off": [break_off],
    "reports an error": [{"error": {"message": "overloaded"}}],
    "sends no JSON": [b"data: <html>\n\n"],
    "sends other JSON": [{"choices": [7]}],
}


@pytest.mark.parametrize("failure", FAILURES)
async def test_a_failing_model_costs_one_turn_and_logs_no_words(bench, caplog, failure):
    caplog.set_level(logging.INFO)
    first, second = await bench.model(FAILURES[failure]), await bench.model(says("Hi"))
    chat = await bench.chat(first.entry(timeout=0.2) + second.entry())
    assert [await ask(chat, "Private"), await ask(chat)] == ["Hi", "Hi"]
    assert len(first.requests) <= 1
    assert caplog.text.count("No reply") == 1
    assert "Private" not in caplog.text


async def test_a_rested_model_is_first_again(bench, monkeypatch):
    monkeypatch.setattr(fallback, "REST_SECONDS", 0)
    first, second = await bench.model([500], says("1")), await bench.model(says("2"))
    chat = await bench.chat(first.entry() + second.entry())
    assert [await ask(chat), await ask(chat)] == ["2", "1"]


async def test_the_only_model_is_never_rested(bench):
    model = await bench.model([500], says("Hi"))
    chat = await bench.chat(model.entry())
    with pytest.raises(EngineError):
        await ask(chat)
    assert await ask(chat) == "Hi"


@pytest.mark.parametrize("engine", ["openai", "anthropic"])
async def test_a_closed_port_is_an_engine_error(bench, engine):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        chat = await bench.chat(f"[[chat]]\n{engine = }\n{url = }\nmodel = 'm'")
        with pytest.raises(EngineError, match="cannot be reached"):
            await ask(chat)


async def test_spoken_words_are_never_followed_by_another_models(bench):
    first = await bench.model([delta(content="It is"), break_off])
    second = await bench.model(says("Hi"))
    reply = start(await bench.chat(first.entry() + second.entry()))
    assert await anext(reply) == Words("It is")
    with pytest.raises(EngineError):
        await anext(reply)
    assert not second.requests


async def test_one_robots_hung_reply_does_not_hold_up_another(bench):
    model = await bench.model([delta(content="A"), hang], says("B"))
    chat = await bench.chat(model.entry())
    async with aclosing(start(chat)) as hung:
        await anext(hung)
        assert await ask(chat, robot="b") == "B"


async def test_a_reply_that_never_ends_is_cut(bench):
    model = await bench.model([*says(*["word " * 100] * 20), hang])
    assert len(await ask(await bench.chat(model.entry()))) == 8000


async def test_each_robots_turns_survive_a_restart_and_never_mix(bench):
    model = await bench.model(says("Not stored"))
    async with bench.build(model.entry()) as chat:
        await asyncio.gather(
            *(remember(chat, r, f"{r}{n}", f"{n}\ud83d") for n in (1, 2) for r in "ab")
        )
        await ask(chat)
    chat = await bench.chat(model.entry())
    for robot, expected in (("a", ["a1", "1?", "a2", "2?"]), ("c", [])):
        await ask(chat, robot=robot)
        history = model.requests[-1].body["messages"][1:-1]
        assert [message["content"] for message in history] == expected


async def test_with_an_unusable_memory_file_it_talks_on(bench):
    (file := bench.folder / "memory.sqlite3").write_bytes(b"garbage" * 100)
    model = await bench.model(says("OK"))
    async with bench.build(model.entry()) as chat:
        await remember(chat, "a", "One", "Two")
        assert await ask(chat) == "OK"
    assert model.requests[0].body["messages"][1]["content"] == "One"
    assert file.read_bytes() == b"garbage" * 100
