"""Talking to a robot whose voice is the brain: a real one, with stand-in services."""

import asyncio

import aiohttp
import pytest
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import issue_registry as ir
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.stackchan.body import speaker
from custom_components.stackchan.brain_coordinator import linked_brain
from custom_components.stackchan.const import DOMAIN
from custom_components.stackchan.voice import listening
from simulator import Firmware, State
from tests.brain.process import run_brain
from tests.stand_ins.process import run_stand_ins

from .stand_ins import REQUEST, YES, loudness

ROLES = ("stt", "chat", "tts")


@pytest.fixture(scope="module")
def services():
    with run_stand_ins() as services:
        yield services


@pytest.fixture(scope="module")
def brain(tmp_path_factory, services):
    with run_brain(tmp_path_factory.mktemp("brain"), services.config(*ROLES)) as brain:
        yield brain


async def link(home, brain, device):
    await home.submit(await home.open_menu("brain"), url=brain.url, token=brain.token)
    await device.until(lambda: linked_brain(home.hass), timeout=30)
    await device.select("voice", "brain")
    return device


@pytest.fixture
async def robot(home, brain, mcp, impatient):
    return await link(home, brain, mcp)


async def until_replied(device, timeout=15):
    before = device.state("reply")
    await device.until(lambda: device.state("reply") != before, timeout)
    return device.attributes("reply")


def repairs(home):
    return [key for domain, key in ir.async_get(home.hass).issues if domain == DOMAIN]


async def test_a_chat_is_answered_and_goes_on_until_an_exit_word(
    home, brain, services, device
):
    await link(home, brain, device)
    await services.script(reply="Sure, it is noon.")
    changes = async_capture_events(home.hass, "state_changed")
    await device.ask()
    reply = await until_replied(device)

    assert (reply["event_type"], reply["text"]) == ("spoken", "Sure, it is noon.")
    assert (home.ears.received, home.agent.requests) == (b"", [])
    satellite = device.entities["satellite"]
    states = [
        each.data["new_state"].state
        for each in changes
        if each.data["entity_id"] == satellite
    ]
    assert states[:3] == ["listening", "processing", "responding"]
    assert (
        int(device.state("latency")) >= device.attributes("latency")["pause_ms"] >= 700
    )

    await services.script(transcript="Stop.")
    await device.until(lambda: device.robot.microphone_open)
    played = device.robot.speaker.frames_received
    await device.robot.hear(YES)
    await device.until_hung_up(timeout=6)
    assert device.robot.speaker.frames_received == played
    assert (await services.requests())["chat"] == []


async def test_a_pause_in_mid_sentence_makes_one_request(services, robot):
    await services.script(transcript="/demo", stt_seconds=0)
    await robot.wake()
    hearing = asyncio.create_task(robot.robot.hear(YES + bytes(12_000) + REQUEST))
    while not hearing.done():
        assert (robot.robot.state, robot.calls("set_head_angles")) == (
            State.LISTENING,
            [],
        )
        await asyncio.sleep(0.02)
    await robot.until(lambda: robot.calls("set_head_angles"))


@pytest.mark.parametrize("voice", ["assist", "brain"])
async def test_commands_change_the_mode_on_both_back_ends(home, services, robot, voice):
    await robot.select("voice", voice)
    for words, mode, kind in (
        ("Be quiet!", "silent", "silent"),
        ("You can talk now.", "voice", "spoken"),
    ):
        home.ears.transcript = words
        await services.script(transcript=words)
        await robot.ask()
        assert (await until_replied(robot))["event_type"] == kind
        assert (robot.state("scene_mode"), robot.attributes("mode_decision")["by"]) == (
            mode,
            "command",
        )
        assert bool(robot.robot.speaker.frames_received) == (kind == "spoken")
    assert (home.agent.requests, (await services.requests())["chat"]) == ([], [])


async def test_a_model_may_tighten_the_mode_and_never_loosen_it(services, robot):
    for wanted, outcome in (("silent", "changed"), ("voice", "refused")):
        await services.script(reply=f"[[ch: setmode={wanted}]] All right.")
        await robot.ask()
        assert (await until_replied(robot))["text"] == "All right."
        decision = robot.attributes("mode_decision")
        assert (decision["event_type"], decision["by"], decision["scene_mode"]) == (
            outcome,
            "model",
            wanted,
        )
        assert robot.state("scene_mode") == "silent"
    assert robot.robot.speaker.frames_received == 0


async def test_in_auto_nothing_plays_until_the_model_has_picked_a_channel(
    services, robot
):
    await robot.select("scene_mode", "auto")
    await services.script(reply="Here is the answer, in private. [[ch: silent/shy]]")
    await robot.ask()
    assert (await until_replied(robot))["event_type"] == "silent"
    await robot.until(lambda: robot.robot.yaw < 0 and robot.robot.caption)
    assert robot.robot.speaker.frames_received == 0
    decision = robot.attributes("mode_decision")
    assert (
        decision["event_type"],
        decision["scene_mode"],
        robot.state("scene_mode"),
    ) == ("turn", "silent", "auto")


async def test_a_silent_channel_is_kept_in_any_mode_and_opens_no_microphone(
    services, robot
):
    await services.script(reply="[[ch: silent/nod]] Shall I tell you the secret?")
    await robot.ask()
    await robot.until_hung_up()
    assert robot.attributes("reply")["event_type"] == "silent"
    assert (robot.robot.speaker.frames_received, robot.robot.sounds) == (0, ["pop"])
    assert int(robot.state("latency")) >= 700


async def test_a_slowly_heard_cough_does_not_end_the_turn(services, robot):
    await services.script(transcript="", stt_seconds=1.2)
    await robot.ask(YES + bytes(48_000))
    await services.script(reply="Yes.")
    await robot.robot.hear(REQUEST)
    assert (await until_replied(robot))["text"] == "Yes."


async def test_say_uses_the_brains_voice(home, services, robot):
    await services.script()
    assert await robot.say() == "spoken"
    assert (home.voice.texts, (await services.requests())["tts"]) == (
        [],
        ["Dinner is ready."],
    )


async def test_a_satellites_question_is_answered_through_assist(home, robot):
    home.ears.transcript = "Stop."
    asking = asyncio.create_task(
        robot.call(
            "satellite",
            "ask_question",
            question="Go on?",
            preannounce=False,
            response=True,
        )
    )
    await robot.until(lambda: robot.robot.microphone_open)
    await robot.robot.hear(YES)
    assert (await asking)["sentence"] == "Stop."


async def test_a_failing_model_costs_one_apologetic_turn(services, robot):
    await services.script(failing=["chat"])
    await robot.ask()
    assert (await until_replied(robot))["text"].startswith("Sorry")
    await services.script(reply="Better now.")
    await robot.ask()
    assert (await until_replied(robot))["text"] == "Better now."


async def test_when_the_brain_dies_assist_stands_in_and_repairs_says_so(
    home, services, mcp, tmp_path
):
    with run_brain(tmp_path / "brain", services.config(*ROLES)) as brain:
        await link(home, brain, mcp)
        await services.script(reply="Well, " + "on and on, " * 40, tokens_per_second=10)
        await mcp.ask()
        await mcp.until(lambda: mcp.robot.speaker.playing, timeout=20)
        assert repairs(home) == []
        brain.process.kill()
        await mcp.until_hung_up()
    assert mcp.attributes("reply")["text"].startswith("Sorry")
    assert len(repairs(home)) == 1

    await mcp.ask()
    assert (await until_replied(mcp))["text"] == "It is noon."
    await mcp.select("voice", "assist")
    assert repairs(home) == []


async def test_long_listening_spans_the_firmwares_limit_and_is_answered_softly(
    home, brain, services, monkeypatch
):
    monkeypatch.setattr(listening, "FIRMWARE_LIMIT_SECONDS", 2.5)
    device = await home.pair(Firmware.MCP, timings={"listen_limit_seconds": 3})
    with pytest.raises(ServiceValidationError, match="needs the brain"):
        await device.act("listen")
    await link(home, brain, device)
    await services.script(reply="Sounds tasty. They have soup, fish and cake.")
    await device.say()
    normal = loudness(device.robot.speaker.pcm)
    device.robot.speaker.clear()
    await device.act("listen")
    await device.ask(REQUEST + bytes(32_000) + REQUEST * 2)
    reply = await until_replied(device)

    requests = await services.requests()
    assert reply["text"] == "Sounds tasty. They have soup, fish and cake."
    assert requests["tts"][1:] == ["Sounds tasty."]
    assert requests["stt"][-1] > 2 * len(REQUEST)
    assert loudness(device.robot.speaker.pcm) < normal / 2
    await device.until(lambda: device.robot.caption == reply["text"])


@pytest.mark.parametrize("cut_in", [False, True])
async def test_a_voice_in_a_pause_interrupts_a_long_reply(
    services, robot, monkeypatch, cut_in
):
    monkeypatch.setattr(speaker, "MIN_FRAMES_BETWEEN_PAUSES", 20)
    await robot.call("voice_interruption", "turn_on")
    await services.script(
        reply="This is the first sentence of it. This is the second sentence of it."
    )
    await robot.ask()
    await robot.until(lambda: robot.robot.speaker.playing)
    await robot.until(lambda: robot.robot.microphone_open)
    first = robot.robot.speaker.frames_played
    if cut_in:
        await services.script(transcript="Stop.")
        await robot.robot.hear(REQUEST)
    await robot.until_hung_up()
    assert (robot.robot.speaker.frames_played > first + 20) == (not cut_in)


async def test_the_scene_route_reads_and_sets_home_assistants_mode(brain, robot):
    async with aiohttp.ClientSession(brain.url, headers=brain.headers) as session:
        await robot.select("scene_mode", "quiet")
        async with session.get("/scene") as response:
            assert (await response.json())["mode"] == "quiet"
        async with session.post(
            "/scene", json={"mode": "silent", "led": "on"}
        ) as response:
            assert response.status == 200
    assert (robot.state("scene_mode"), robot.state("led_mode")) == ("silent", "on")
    assert robot.attributes("mode_decision")["by"] == "api"
