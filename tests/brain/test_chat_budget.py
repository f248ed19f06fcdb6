"""Every request fits the context, with what matters in it, and its cost is counted."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_server.chat.assembly import build_engines
from brain_server.chat.budget import Material, fit
from brain_server.chat.engine import Turn
from brain_server.chat.results import as_text
from brain_server.chat.tokens import clip, count_json, count_tokens
from brain_server.chat.types import Situation
from brain_server.config import load_config
from brain_server.memory import Recollection

from . import large_home
from .chat_stand_ins import (
    Home,
    ask,
    block,
    calls,
    claude_says,
    delta,
    piece,
    says,
    text_of,
)

SEEDED = settings(max_examples=60, derandomize=True, deadline=None, database=None)
TEXTS = st.builds(
    str.__mul__,
    st.text(max_size=12) | st.sampled_from(["lamp ", "客厅的灯", 'a"\\\n', "12 "]),
    st.sampled_from([1, 5, 100, 1500]),
)
LINES = st.lists(TEXTS, max_size=6).map(tuple)
JSON = st.recursive(
    TEXTS | st.integers() | st.none(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=12,
)
HOME = Situation(
    robot="a", instructions=large_home.INSTRUCTIONS, tools=large_home.TOOLS
)


@SEEDED
@given(TEXTS, st.integers(0, 300))
def test_a_clipped_text_fits_and_is_the_start_of_the_whole(text, tokens):
    assert count_tokens(short := clip(text, tokens)) <= tokens
    assert text.startswith(short.removesuffix("…"))


def test_chinese_and_japanese_count_for_over_two_tokens_a_sign():
    assert count_tokens("请把客厅的灯打开ライトをつけて") > 2 * 15


@SEEDED
@given(JSON, st.integers(60, 2000))
def test_any_result_is_cut_to_size(value, tokens):
    assert count_tokens(as_text(value, frozenset({"lamp"}), tokens)) <= tokens


@SEEDED
@given(
    st.builds(
        Material,
        character=st.just("A robot. " * 500),
        text=TEXTS,
        language=st.just("en"),
        notes=LINES.map(lambda notes: ("Time: noon.", *notes)),
        home=TEXTS | st.just(large_home.INSTRUCTIONS),
        tools=st.sampled_from([(), large_home.TOOLS[-3:], large_home.TOOLS]),
        history=st.lists(st.builds(Turn, TEXTS, TEXTS, st.just(0)), max_size=10),
        recalled=st.none() | st.builds(Recollection, LINES, LINES, LINES, LINES),
    ),
    st.sampled_from([4096, 8192, 32_000]),
)
def test_any_turn_fits(material, context):
    prompt = fit(material, context)
    assert prompt.tokens <= prompt.limit < context
    assert prompt.message.startswith("Note: Time: noon.")
    assert prompt.message.endswith(material.text[-5:])


async def in_large_home(chat, text, result="done"):
    recalled = await chat.recall(text, HOME)
    reply = chat.reply(text, HOME, recalled, run_tool=Home(result))
    return text_of([item async for item in reply])


@pytest.mark.parametrize(
    ("text", "tool", "device"),
    [
        ("Dim the upper shed spotlight", "HassLightSet", "Upper shed spotlight"),
        ("Make the east gym speaker louder", "HassSetVolume", "East gym speaker"),
        ("Give the fish some pellets", "feed_koi", ""),
        ("Set a timer for the pasta", "HassStartTimer", ""),
        ("I'm cold", "SetTemperature", ""),
        ("把落地灯调暗一点", "HassLightSet", "客厅落地灯"),
        ("加湿器をつけて、タイマーもお願い", "HassStartTimer", "寝室の加湿器"),
    ],
)
async def test_the_relevant_tools_and_devices_are_chosen(bench, text, tool, device):
    model = await bench.model(says("OK"))
    await in_large_home(await bench.chat(model.entry()), text)
    [seen] = model.requests
    offered = str([each["function"]["name"] for each in seen.body["tools"]])
    assert tool in offered
    assert "GetLiveContext" in offered
    assert not device or f"may be meant: {device} (" in seen.message
    assert seen.body["messages"][0]["content"].endswith("You are in area West den.")


async def test_small_talk_in_a_large_home_keeps_its_cached_prefix(bench):
    model = await bench.model(says("OK"))
    chat = await bench.chat(model.entry())
    for text in ("Hello there", "Why is the sky blue?", "Tell me about foxes"):
        await chat.remember(HOME, text, await in_large_home(chat, text))
    _, second, third = (each.body for each in model.requests)
    assert third["tools"] == second["tools"]
    assert third["messages"][:3] == second["messages"][:3]


def claude_calls(tool, number):
    start = {"type": "tool_use", "id": f"c{number}", "name": tool, "input": {}}
    return block(0, start, {"type": "input_json_delta", "partial_json": "{}"})


@pytest.mark.parametrize("engine", ["openai", "anthropic"])
async def test_every_round_fits_and_keeps_what_was_asked_about(bench, engine):
    tool = "homeassistant__GetLiveContext"
    scripts = {
        "openai": [*(calls(tool, name=str(n)) for n in range(5)), says("It is on.")],
        "anthropic": [
            *(claude_calls(tool, n) for n in range(5)),
            claude_says("It is on."),
        ],
    }
    model = await bench.model(*scripts[engine])
    chat = await bench.chat(model.entry(engine=engine))
    for number in range(23):
        await chat.remember(HOME, f"第{number}个问题" * 20, "很长的回答。" * 20)
    live = large_home.overview(lambda name: "on" if "loft fan" in name else "off")
    result = {"success": True, "result": f"Live Context:\n{live}"}
    assert await in_large_home(chat, "Is the west loft fan on?", result) == "It is on."
    assert max(count_json(each.body) for each in model.requests) < 8192 - 400
    cut = json.dumps(model.requests[1].message)
    assert "West loft fan" in cut
    assert "success" in cut
    assert "more left out" in cut


async def test_rounds_that_cannot_fit_become_one_request_without_tools(bench):
    flood = [
        delta(reasoning_content="Hmm. " * 5000),
        *(
            piece("intent__HassTurnOn", f'{{"name": "{n}"}}', index=n)
            for n in range(20)
        ),
    ]
    model = await bench.model(flood, says("Done."))
    chat = await bench.chat(model.entry())
    assert await in_large_home(chat, "All on", "fine " * 9000) == "Done."
    assert count_json(model.requests[1].body) < 8192 - 400
    assert "tools" not in model.requests[1].body
    assert model.requests[1].message.count("gave fine") == 20


@pytest.fixture
def ledger(bench, monkeypatch):
    async def ledger(config):
        chat, lines = await bench.chat(config), []
        monkeypatch.setattr(
            chat.memory.ledger,
            "record",
            lambda *who, **counts: lines.append((*who, *counts.values())),
        )
        return chat, lines

    return ledger


async def test_usage_is_asked_for_and_counts_cache_hits(bench, ledger):
    details = {"prompt_tokens_details": {"cached_tokens": 80}}
    usage = {"prompt_tokens": 100, "completion_tokens": 7} | details
    model = await bench.model([*says("Hi"), {"choices": [], "usage": usage}])
    chat, lines = await ledger(model.entry())
    await chat.warm_up()
    await ask(chat)
    assert model.requests[1].body["stream_options"] == {"include_usage": True}
    assert lines == [("chat", "m", 100, 7, 80)] * 2


async def test_a_vendor_that_refuses_the_question_is_counted_by_us(bench, ledger):
    model = await bench.model([422], says("Hi"))
    chat, lines = await ledger(model.entry())
    assert [await ask(chat), await ask(chat)] == ["Hi", "Hi"]
    assert ["stream_options" in each.body for each in model.requests] == [1, 0, 0]
    assert lines[1] == ("chat", "m", count_json(model.requests[2].body), 1, 0)


async def test_anthropics_three_kinds_of_input_are_added_up(bench, ledger):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 80, "output_tokens": 1}
    start = {"usage": usage | {"cache_creation_input_tokens": 15}}
    end = {"delta": {}, "usage": {"output_tokens": 7, "input_tokens": None}}
    model = await bench.model(
        [
            {"type": "message_start", "message": start},
            *claude_says("Hi"),
            {"type": "message_delta"} | end,
        ]
    )
    chat, lines = await ledger(model.entry(engine="anthropic"))
    await ask(chat)
    assert lines == [("chat", "m", 100, 7, 80)]


async def test_the_memory_role_falls_back_and_keeps_its_json(bench):
    broken = await bench.model([500])
    model = await bench.model(says("<think>Hm</think>", '{"facts": []}'))
    (file := bench.folder / "config.toml").write_text(
        broken.entry("memory") + model.entry("memory", model="small")
    )
    lines = []
    engines = build_engines(load_config(file).memory, "memory", lines.append)
    bench.stack.push_async_callback(engines.close)
    assert await engines.complete("Extract.", "Hello") == '{"facts": []}'
    assert [(each.role, each.model) for each in lines] == [("memory", "small")]
