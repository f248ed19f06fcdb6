"""Sight with a brain that has a chat model, and no recogniser."""

import json

import pytest
from aiohttp import web

from simulator import Firmware, Person

from .sight_home import Seer, refusal, seeing_brain

SENTENCE = "A red cup."
CALL = {"name": "stackchan__see", "arguments": '{"question": "What is held?"}'}


@pytest.fixture
def expected_lingering_timers():
    """The heartbeat of the brain's link, as in conftest."""
    return True


async def look_then_repeat(request):
    """Be a chat model that calls the tool, and then says what it returned."""
    last = (await request.json())["messages"][-1]
    call = {"index": 0, "id": "a", "type": "function", "function": CALL}
    delta = {"tool_calls": [call]}
    if last["role"] == "tool":
        delta = {"content": json.loads(last["content"]).get("seen", "I may not look.")}
    chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]}
    return web.Response(
        text=f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n",
        content_type="text/event-stream",
    )


@pytest.fixture
async def servers(home, aiohttp_server, tmp_path_factory):
    (app := web.Application()).router.add_post("/chat/completions", look_then_repeat)
    url = (await aiohttp_server(app)).make_url("")
    more = f'[[chat]]\nurl = "{url}"\nmodel = "m"\n[sight]\nrecogniser = "none"\n'
    with seeing_brain(tmp_path_factory.mktemp("brain"), "vision", more=more) as servers:
        yield servers


@pytest.fixture
async def seer(request, home, clock, servers, monkeypatch):
    device = await home.pair(getattr(request, "param", Firmware.MCP))
    seer = await Seer.of(home, servers[0], device, clock, monkeypatch)
    await servers[1].script(transcript="What am I holding?", reply=SENTENCE)
    yield seer
    seer.stop_leaping()


@pytest.mark.parametrize(
    ("seer", "guest"),
    [(Firmware.MCP, False), (Firmware.FACTORY, False), (Firmware.FACTORY, True)],
    indirect=["seer"],
)
async def test_the_brains_model_may_look_but_not_at_a_guest(seer, servers, guest):
    await seer.select("voice", "brain")
    if guest:
        await seer.call("force_guest", "turn_on")
    seer.stop_leaping()
    await seer.ask()
    await seer.until(lambda: seer.attributes("reply").get("text"), 30)

    shown = (await servers[1].requests())["chat"]
    if guest:
        assert seer.attributes("reply")["text"] == "I may not look."
        assert (shown, seer.photos) == ([], 0)
    else:
        assert seer.attributes("reply")["text"] == SENTENCE
        assert [repr(each).count("data:image/jpeg") for each in shown] == [1]
        assert seer.state("observation") == "unknown"


async def test_without_recognition_it_says_so_and_the_rest_works(seer):
    seer.robot.scene.people = [Person(bearing=25)]
    await seer.within(30, lambda: seer.robot.yaw > 15)
    states = [seer.state(key) for key in ("sight_status", "guest", "presence")]
    assert (states, seer.repairs) == (["no_recognition", "unknown", "on"], set())
    assert await seer.request("observe") == {"observation": SENTENCE}
    assert await refusal(seer.request("take_photo")) == "not_household"
