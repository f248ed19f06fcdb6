"""The real client against a real brain process, with stand-in services."""

import asyncio
import io
import json
from contextlib import AsyncExitStack
from itertools import count

import aiohttp
import pytest

from brain_server.turns.client import WINDOW_BYTES
from brain_server.turns.link import MAX_TURNS
from custom_components.stackchan.brain import (
    Audio,
    BrainAuthError,
    BrainError,
    BrainLink,
    BrainUnreachableError,
    Committed,
    Done,
    Draft,
    SpeechEnded,
    SpeechStarted,
    Tool,
    ToolCall,
    TurnRequest,
    Words,
)
from demo.waiting import wait_for
from tests.brain.process import RATE, decode, pcm, run_brain
from tests.stand_ins.linked import linked, wait_until_warm
from tests.stand_ins.process import run_stand_ins
from tests.stand_ins.services import SECONDS_PER_CHARACTER, Script

from .sounds import REQUEST, YES, frames, in_a_room, silence

QUICK = {"stt_seconds": 0, "first_token_seconds": 0, "tts_seconds": 0}
ROBOTS = (f"robot-{number}" for number in count())
LAMP_TOOL = Tool("HassTurnOn", "Turns on", {"type": "object", "properties": {}})


@pytest.fixture(scope="module")
def services():
    with run_stand_ins() as services:
        yield services


@pytest.fixture(scope="module")
def brain(tmp_path_factory, services):
    nowhere = tmp_path_factory.mktemp("no-models")
    with run_brain(
        tmp_path_factory.mktemp("brain"),
        services.config("stt", "chat", "tts"),
        # With no local model to fall back on, a failing service is a failure.
        **dict.fromkeys(["STACKCHAN_MODELS", "XDG_CACHE_HOME", "HF_HOME"], nowhere),
        HF_HUB_OFFLINE=1,
    ) as brain:
        asyncio.run(wait_until_warm(brain))
        yield brain
    assert brain.process.returncode == 0
    assert "Traceback" not in brain.log
    assert "weekend" not in brain.log


@pytest.fixture
async def script(services):
    async def script(**fields):
        await services.script(**QUICK | {"tokens_per_second": 2000} | fields)

    await script()
    return script


@pytest.fixture
async def link(brain, script):
    async with linked(brain) as link:
        yield link


def request(**fields):
    return TurnRequest(**{"robot": next(ROBOTS), "language": "en"} | fields)


async def finish(turn, own_reply=None, until=Done):
    events = []
    async for event in turn:
        events.append(event)
        match event:
            case until():
                break
            case Draft(number):
                turn.claim(number, handled=own_reply is not None)
            case Committed() if own_reply is not None:
                turn.say(own_reply)
            case ToolCall(call_id):
                turn.tool_result(call_id, {"lit": "brightly"})
    return events


async def ask(link, text="Hello", own_reply=None, **fields):
    async with link.turn(request(text=text, **fields)) as turn:
        return await finish(turn, own_reply)


def words(events):
    return "".join(each.text for each in events if isinstance(each, Words))


def wav(events):
    return b"".join(each.data for each in events if isinstance(each, Audio))


async def test_a_spoken_request_with_a_pause_gets_one_spoken_reply(link):
    async with link.turn(request()) as turn:
        for frame in frames(in_a_room(YES, silence(600), REQUEST, silence(1000))):
            turn.send_audio(pcm(frame))
            await asyncio.sleep(0.02)
        events = await finish(turn)
    kinds = [type(event) for event in events]
    commit = kinds.index(Committed)
    assert set(kinds[:commit]) == {SpeechStarted, Draft, SpeechEnded}
    assert kinds.count(Committed) == 1
    assert events[commit].text == Script.transcript
    assert words(events) == Script.reply
    seconds = len(decode(io.BytesIO(wav(events)))) / RATE
    assert seconds == pytest.approx(len(Script.reply) * SECONDS_PER_CHARACTER, abs=0.8)
    assert events[-1].timings_ms.keys() == {"pause", "hearing", "thinking", "speaking"}
    assert not events[-1].expects_answer


@pytest.mark.parametrize(("said", "committed"), [(YES, True), (silence(500), False)])
async def test_the_end_of_the_audio_ends_the_request(link, said, committed):
    async with link.turn(request(aloud=False)) as turn:
        turn.send_audio(pcm(in_a_room(said)))
        turn.end_audio()
        events = await finish(turn)
    assert any(isinstance(event, Committed) for event in events) == committed
    assert not wav(events)


async def test_a_claimed_request_costs_no_tokens_and_is_remembered(link, services):
    events = await ask(link, "Lamp on", "Which lamp?", robot="kitchen")
    assert words(events) == "Which lamp?"
    assert wav(events)
    assert events[-1].expects_answer
    assert not (await services.requests())["chat"]
    await ask(link, robot="kitchen")
    assert "Which lamp?" in json.dumps((await services.requests())["chat"])


async def test_a_tool_runs_only_after_the_commit(link, script, services):
    async def model_was_asked():
        return (await services.requests())["chat"]

    await script(tool=LAMP_TOOL.name)
    async with link.turn(request(tools=(LAMP_TOOL,))) as turn:
        turn.send_audio(pcm(in_a_room(YES, silence(400))))
        turn.claim((await finish(turn, until=Draft))[-1].number, handled=False)
        await wait_for(model_was_asked, "the model to start")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(turn), 0.3)
        turn.send_audio(pcm(in_a_room(silence(600))))
        events = await finish(turn)
    assert [type(event) for event in events[:3]] == [SpeechEnded, Committed, ToolCall]
    assert events[2].arguments == {"name": "lamp"}
    assert "brightly" in (await services.requests())["chat"][-1][-1]["content"]


async def test_what_was_written_of_an_interrupted_reply_is_remembered(
    link, script, services
):
    await script(reply="Once upon a time " * 50 + "the end.", tokens_per_second=20)
    async with link.turn(request(text="A story", robot="hall")) as turn:
        await finish(turn, until=Words)
    await script()
    await ask(link)  # The brain has seen the cancellation by the end of this.
    await ask(link, robot="hall")
    history = json.dumps((await services.requests())["chat"][-1])
    assert "Once" in history
    assert "the end." not in history


async def test_a_robot_that_takes_no_audio_holds_up_only_itself(link, script):
    await script(reply="This is a sentence of some length. " * 30)
    async with link.turn(request(text="Go on")) as slow:
        events = await finish(slow, until=Audio)
        assert len(wav(await ask(link))) > 5 * WINDOW_BYTES
        assert slow._unread_bytes < 2 * WINDOW_BYTES  # noqa: SLF001
        assert len(wav(events + await finish(slow))) > 5 * WINDOW_BYTES


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"patience": "saintly"}, "request.patience"),
        ({"text": "x" * 20_001}, "request.text"),
        ({"instructions": "x" * (2 << 20)}, "too large"),
        ({"language": "xx", "text": None}, "language"),
    ],
)
async def test_a_bad_request_fails_alone(link, fields, reason):
    async with link.turn(request(text="Hello")) as other:
        with pytest.raises(BrainError, match=reason):
            await ask(link, **fields)
        assert words(await finish(other)) == Script.reply


async def test_turns_past_the_limit_are_refused(link):
    async with AsyncExitStack() as stack:
        for _ in range(MAX_TURNS):
            await stack.enter_async_context(link.turn(request()))
        with pytest.raises(BrainError, match="turns at a time"):
            await ask(link)
    assert words(await ask(link)) == Script.reply


async def test_the_scene_is_relayed_only_while_linked(brain):
    async def answer(method, params):
        if params:
            raise BrainError("No such robot")
        assert method == "scene.get"
        return {"mode": "quiet", "led": "off"}

    async with aiohttp.ClientSession(brain.url, headers=brain.headers) as http:

        async def scene(**params):
            async with http.get("/scene", params=params) as response:
                return await response.json()

        async with linked(brain, answer):
            assert (await scene())["mode"] == "quiet"
            assert await scene(deviceId="x") == {"error": "No such robot"}
        while (await scene()).get("mode") != "voice":  # noqa: ASYNC110
            await asyncio.sleep(0.02)


@pytest.mark.parametrize("junk", ["{", "[]", '{"turn": -1}', "[" * 200_000], ids=len)
async def test_the_protocol_is_enforced(brain, junk):
    async with aiohttp.ClientSession(brain.url, headers=brain.headers) as http:
        with pytest.raises(aiohttp.WSServerHandshakeError, match="400"):
            await http.ws_connect("/link?version=2")
        async with http.ws_connect("/link?version=1") as socket:
            await socket.send_str(junk)
            assert (await socket.receive()).data == aiohttp.WSCloseCode.PROTOCOL_ERROR


async def test_a_wrong_token_is_named_as_the_reason(brain):
    async with aiohttp.ClientSession() as session:
        link = BrainLink(session, brain.url, "wrong", on_change=None, on_request=None)
        running = asyncio.create_task(link.run())
        while not isinstance(link.error, BrainAuthError):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        running.cancel()
        with pytest.raises(BrainUnreachableError, match="token"):
            await ask(link)


async def test_a_lost_link_fails_its_turns_and_comes_back(link):
    async with link.turn(request()) as turn:
        await link._connection._socket.close()  # noqa: SLF001
        with pytest.raises(BrainUnreachableError):
            await finish(turn)
    assert not link.connected
    while not link.connected:  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    assert words(await ask(link)) == Script.reply


# Last, since the brain then avoids the services that failed for a while.
async def test_words_outlive_the_voice_and_a_failed_model_is_an_error(link, script):
    await script(failing=["tts"])
    events = await ask(link)
    assert (words(events), wav(events)) == (Script.reply, b"")
    await script(failing=["chat"])
    with pytest.raises(BrainError, match="500"):
        await ask(link)


async def test_a_guest_who_comes_before_the_commit_gets_a_reply_of_their_own(
    link, script, services
):
    async def model_was_asked():
        return (await services.requests())["chat"]

    await ask(link, "The safe is behind the painting", robot="study")
    await script(reply="Behind the painting.")
    async with link.turn(request(robot="study")) as turn:
        turn.send_audio(pcm(in_a_room(YES, silence(400))))
        turn.claim((await finish(turn, until=Draft))[-1].number, handled=False)
        await wait_for(model_was_asked, "the model to start")
        await script(reply="Hello, stranger.")
        turn.note_guest()
        turn.send_audio(pcm(in_a_room(silence(600))))
        assert words(await finish(turn)) == "Hello, stranger."
    assert "painting" not in json.dumps((await services.requests())["chat"])
    await ask(link, robot="study")
    history = json.dumps((await services.requests())["chat"][-1])
    assert "painting" in history
    assert "stranger" not in history


async def test_a_guest_who_comes_in_mid_reply_hears_no_more(link, script, services):
    await script(reply="Your secret is " + "very " * 5 + "safe.", tokens_per_second=20)
    async with link.turn(request(text="My secret?", robot="den")) as turn:
        await finish(turn, until=Words)
        turn.note_guest()
        assert [type(event) for event in await finish(turn)] == [Done]
    await script()
    for guest in (True, False):
        await ask(link, robot="den", guest=guest)
        assert "secret" not in json.dumps((await services.requests())["chat"])


async def test_a_memory_command_acts_only_at_the_commit(link, script, services):
    await script(transcript="Remember that my locker is number 41")
    async with link.turn(request()) as turn:
        turn.send_audio(pcm(in_a_room(YES, silence(400))))
        turn.claim((await finish(turn, until=Draft))[-1].number, handled=False)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(turn), 0.2)
    await ask(link, "Remember that my bicycle is green")
    await ask(link, "Which is my locker, and which is my bicycle?")
    [messages] = (await services.requests())["chat"]
    assert "green" in json.dumps(messages)
    assert "number 41" not in json.dumps(messages)
