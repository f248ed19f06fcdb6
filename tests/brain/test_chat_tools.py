"""Tool calls: as vendors stream them, once each, and only after the commit."""

import asyncio
import json

import pytest

from brain_server.chat import tools
from brain_server.chat.tokens import count_json
from brain_server.chat.types import Words
from brain_server.errors import EngineError

from .chat_stand_ins import (
    Home,
    ask,
    block,
    calls,
    claude_says,
    delta,
    piece,
    says,
    start,
)

A, B = '{"name": "a"}', '{"name": "b"}'
ON_A, ON_B = ("TurnOn", {"name": "a"}), ("TurnOn", {"name": "b"})
STREAMS = {
    "interleaved": (
        [
            piece("TurnOn", A[:5], index=0, id="1"),
            piece("TurnOn", B[:5], index=1, id="2"),
            piece(None, A[5:], index=0),
            piece(None, B[5:], index=1),
        ],
        [ON_A, ON_B],
    ),
    "no index": (
        [
            piece("TurnOn", A[:5], id="1"),
            piece(None, A[5:]),
            piece("TurnOn", B, id="2"),
        ],
        [ON_A, ON_B],
    ),
    "one index": (
        [piece("TurnOn", A, index=0, id="1"), piece("TurnOn", B, index=0, id="2")],
        [ON_A, ON_B],
    ),
    "one index, no id": (
        [
            piece("TurnOn", A, index=0),
            piece("TurnOn", "", index=0),
            piece(None, B, index=0),
        ],
        [ON_A, ON_B],
    ),
    "one id": (
        [piece("TurnOn", A, index=0, id="1"), piece("TurnOn", B, index=1, id="1")],
        [ON_A, ON_B],
    ),
    "name and id repeated": (
        [piece("TurnOn", part, index=0, id="1") for part in (A[:5], A[5:], "")],
        [ON_A],
    ),
    "a new index for each piece": (
        [piece("TurnOn", A[:5], index=0, id="1"), piece(None, A[5:], index=1)],
        [ON_A],
    ),
    "sent twice": ([piece("TurnOn", A, index=0, id="1")] * 2, [ON_A]),
    "name in pieces": ([piece("Turn", index=0), piece("On", A, index=0)], [ON_A]),
    "placeholder": ([piece("TurnOn", "{}", index=0), piece(None, A, index=0)], [ON_A]),
    "no arguments, then some": (
        [piece("TurnOff", "{}"), piece("TurnOn"), piece(None, A)],
        [("TurnOff", {}), ON_A],
    ),
    "arguments as an object": ([piece("TurnOn", {"name": "a"})], [ON_A]),
    "empty lists": (
        [delta(tool_calls=[]), piece("TurnOn", A), {"choices": []}],
        [ON_A],
    ),
    "unparsable": ([piece("TurnOn", A[:-1])], []),
    "not an object": ([piece("TurnOn", "[1]")], []),
    "cut before the arguments": ([piece("TurnOff"), delta("length")], []),
    "not offered": ([piece("Unlock", A)], []),
}


@pytest.mark.parametrize("stream", STREAMS)
async def test_the_right_calls_run_once_each(bench, stream):
    events, expected = STREAMS[stream]
    model, home = await bench.model([*events, delta("stop")], says("OK")), Home()
    assert await ask(await bench.chat(model.entry()), home=home) == "OK"
    assert home.calls == expected
    _, _, echo, *results = model.requests[1].body["messages"]
    ids = [call["id"] for call in echo["tool_calls"]]
    assert len(set(ids)) == len(ids) == max(1, len(expected))
    assert [result["tool_call_id"] for result in results] == ids
    for call, result in zip(echo["tool_calls"], results, strict=True):
        assert isinstance(json.loads(call["function"]["arguments"]), dict)
        assert ("Not run" in result["content"]) == (not expected)


async def test_an_empty_list_of_calls_is_a_plain_answer(bench):
    model = await bench.model([delta(content="Hi", tool_calls=[]), delta("tool_calls")])
    assert await ask(await bench.chat(model.entry()), home=Home()) == "Hi"
    assert len(model.requests) == 1


async def test_reasoning_and_signatures_go_back_in_the_tool_round(bench):
    signed = {"google": {"thought_signature": "s"}}
    detail = {"type": "reasoning.text", "index": 0}
    script = [
        delta(reasoning_content="H", reasoning_details=[detail | {"text": "H"}]),
        delta(reasoning_content="m", reasoning_details=[detail | {"text": "m"}]),
        delta(reasoning_details=[detail | {"signature": "t"}]),
        piece("TurnOn", A, id="1", extra_content=signed),
    ]
    model = await bench.model(script, says("OK"))
    assert await ask(await bench.chat(model.entry()), home=Home()) == "OK"
    echo = model.requests[1].body["messages"][2]
    assert echo["reasoning_content"] == "Hm"
    assert echo["reasoning_details"] == [detail | {"text": "Hm", "signature": "t"}]
    assert echo["tool_calls"][0]["extra_content"] == signed


async def test_anthropic_gets_its_thinking_back_with_the_result(bench):
    thinking = {"type": "thinking", "thinking": "", "signature": ""}
    use = {"type": "tool_use", "id": "t", "name": "TurnOn", "input": {}}
    script = [
        *block(0, thinking, {"thinking": "Hm"}, {"signature": "s"}),
        *claude_says("One moment.", 1),
        *block(2, use, {"partial_json": A[:5]}, {"partial_json": A[5:]}),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}},
    ]
    model, home = await bench.model(script, claude_says("On.")), Home({"ok": True})
    chat = await bench.chat(model.entry(engine="anthropic"))
    assert await ask(chat, home=home) == "One moment.\nOn."
    assert home.calls == [ON_A]
    _, echo, result = model.requests[1].body["messages"]
    assert echo["content"] == [
        thinking | {"thinking": "Hm", "signature": "s"},
        {"type": "text", "text": "One moment."},
        use | {"input": {"name": "a"}},
    ]
    assert result["content"] == [
        {"type": "tool_result", "tool_use_id": "t", "content": '{"ok": true}'}
    ]


@pytest.mark.parametrize("commit", [True, False])
async def test_no_tool_runs_before_the_commit(bench, commit):
    script = [delta(content="Sure."), *calls("TurnOn", name="a")]
    model, home, committed = (
        await bench.model(script, says("On.")),
        Home(),
        asyncio.Event(),
    )
    reply = start(await bench.chat(model.entry()), home=home, committed=committed)
    assert [await anext(reply), await anext(reply)] == [Words("Sure."), Words("\n")]
    rest = asyncio.ensure_future(anext(reply))
    await asyncio.wait([rest], timeout=0.05)
    assert not home.calls
    if commit:
        committed.set()
        assert await rest == Words("On.")
    else:
        rest.cancel()
        await asyncio.wait([rest])
    await reply.aclose()
    assert home.calls == [ON_A] * commit


async def test_a_fallback_gets_the_results_and_cannot_act_again(bench):
    first = await bench.model(calls("TurnOn", name="a"), [500])
    second, home = (
        await bench.model(calls("TurnOn", name="b"), says("On.")),
        Home("lit"),
    )
    assert (
        await ask(await bench.chat(first.entry() + second.entry()), home=home) == "On."
    )
    assert home.calls == [ON_A]
    assert "tools" not in second.requests[0].body
    assert f"TurnOn {A} gave lit" in second.requests[0].message


async def test_rounds_and_results_are_bounded(bench):
    model, home = await bench.model(calls("TurnOn")), Home("x" * 100_000)
    with pytest.raises(EngineError, match="kept calling tools"):
        await ask(await bench.chat(model.entry()), home=home)
    assert len(home.calls) == 5
    assert model.requests[1].message.endswith("xx…")
    assert max(count_json(each.body) for each in model.requests) < 8192


async def test_calls_are_bounded(bench):
    many = [piece("TurnOn", f'{{"name": "{n}"}}', index=n) for n in range(30)]
    model, home = await bench.model(many, says("OK")), Home()
    await ask(await bench.chat(model.entry()), home=home)
    assert len(home.calls) == 20


async def test_a_hung_tool_is_reported_to_the_model(bench, monkeypatch):
    monkeypatch.setattr(tools, "TOOL_SECONDS", 0.05)
    model = await bench.model(calls("TurnOn"), says("Hm."))
    chat = await bench.chat(model.entry())
    assert await ask(chat, home=lambda *_: asyncio.Event().wait()) == "Hm."
    assert "may or may not have acted" in model.requests[1].message
