"""Talking to a robot through Assist."""

import asyncio

import numpy as np
import pytest
from homeassistant.components import assist_pipeline, stt
from homeassistant.helpers import entity_registry as er
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.stackchan.voice import conversation, exchange
from simulator import Firmware, State

from .stand_ins import REQUEST, YES, audible_seconds, samples_of

pytestmark = pytest.mark.usefixtures("clock")

LONG_OPENING = "This opening is long enough for Assist to start streaming the reply. "


def captions(robot):
    return [
        each["text"] for each in robot.messages if each.get("state") == "sentence_start"
    ]


async def test_a_request_is_answered_whole(home, device, impatient):
    changes = async_capture_events(home.hass, "state_changed")
    await device.ask()
    await device.until_hung_up()

    (request,) = home.agent.requests
    assert (request.text, request.device_id) == ("what time is it now", device.id)
    energy = (samples_of(home.ears.received) ** 2).sum()
    assert energy == pytest.approx((samples_of(REQUEST) ** 2).sum(), rel=0.35)
    assert audible_seconds(device.robot.speaker.pcm) == pytest.approx(0.5, abs=0.03)
    assert "It is noon." in captions(device.robot)
    reply = device.attributes("reply")
    assert (reply["event_type"], reply["text"]) == ("spoken", "It is noon.")
    satellite = device.entities["satellite"]
    states = [
        each.data["new_state"].state
        for each in changes
        if each.data["entity_id"] == satellite
    ]
    assert states[:4] == ["listening", "processing", "responding", "idle"]
    assert device.state("satellite") == "idle"
    assert device.state("presence") == "on"


async def test_the_wake_word_keeps_working_and_entities_stay_available(home, mcp):
    changes = async_capture_events(home.hass, "state_changed")
    for _ in range(2):
        mcp.robot.say_wake_word()
        await mcp.until(lambda: mcp.robot.microphone_open)
        await mcp.robot.hear(REQUEST)
        await mcp.until_hung_up()

    assert len(home.agent.requests) == 2
    assert all(each.data["new_state"].state != "unavailable" for each in changes)
    assert mcp.robot.avatar_loads == 2
    assert mcp.state("connected") == "on"


async def test_the_wake_word_itself_is_not_taken_for_the_request(home, impatient):
    device = await home.pair(Firmware.FACTORY, factory_version="1.2.4")
    device.robot.say_wake_word(REQUEST)
    await device.until(lambda: device.robot.microphone_open)
    await device.until_hung_up()

    assert home.ears.received
    assert abs(samples_of(home.ears.received)).max() < 500
    assert home.agent.requests == []


async def test_silence_ends_without_a_sound(home, device, impatient):
    await device.wake()
    await device.until_hung_up()

    assert device.robot.speaker.frames_received == 0
    assert home.ears.finished == 0
    assert device.state("satellite") == "idle"
    assert set(device.robot.leds) == {(0, 0, 0)}


async def test_a_second_tap_before_any_speech_asks_nothing(home, mcp):
    await mcp.wake()
    mcp.robot.tap_screen()
    await mcp.until_hung_up(timeout=5)
    assert home.ears.finished == 0


async def test_a_second_tap_ends_the_request(home, mcp):
    await mcp.ask(REQUEST * 2)
    mcp.robot.tap_screen()
    await mcp.until_hung_up()
    assert len(home.agent.requests) == 1


async def test_noise_that_holds_no_words_ends_without_a_sound(home, mcp):
    home.ears.transcript = ""
    await mcp.ask()
    await mcp.until_hung_up()
    assert (home.ears.finished, mcp.robot.speaker.frames_received) == (1, 0)


async def test_a_question_back_is_followed_up_in_the_same_conversation(
    home, device, impatient
):
    home.agent.replies = [["Which room?"], ["Done."]]
    await device.ask()
    await device.until(lambda: device.robot.state is State.SPEAKING)
    await device.until(lambda: device.robot.microphone_open)
    await device.robot.hear(YES)
    await device.until_hung_up()

    first, second = home.agent.requests
    assert first.conversation_id == second.conversation_id
    assert audible_seconds(device.robot.speaker.pcm) == pytest.approx(1.0, abs=0.05)


async def test_follow_ups_are_capped(home, mcp, monkeypatch):
    monkeypatch.setattr(conversation, "MAX_FOLLOW_UPS", 1)
    home.agent.replies = [["Yes?"], ["And then?"]]
    await mcp.ask()
    await mcp.until(lambda: mcp.robot.state is State.SPEAKING)
    await mcp.until(lambda: mcp.robot.microphone_open)
    await mcp.robot.hear(REQUEST)
    await mcp.until_hung_up()

    assert len(home.agent.requests) == 2
    assert (
        sum(
            each == {**each, "type": "listen", "state": "start"}
            for each in mcp.robot.messages
        )
        == 1
    )


async def test_a_reply_plays_while_it_is_still_being_written(home):
    device = await home.pair(caption_tool=True)
    go_on = asyncio.Event()
    home.agent.replies = [[LONG_OPENING, go_on.wait, "The end."]]
    await device.ask()
    await device.until(lambda: device.robot.speaker.playing and device.robot.caption)
    assert device.robot.caption == LONG_OPENING.strip()
    assert device.robot.face == "idle"
    go_on.set()
    await device.until_hung_up()

    assert audible_seconds(device.robot.speaker.pcm) == pytest.approx(1.0, abs=0.08)
    assert device.attributes("reply")["text"] == LONG_OPENING + "The end."


@pytest.mark.parametrize("interrupt", ["tap_screen", "say_wake_word"])
async def test_an_interruption_stops_the_reply_and_starts_a_turn(
    home, device, interrupt
):
    home.voice.seconds = 20
    home.agent.replies = [[LONG_OPENING, asyncio.Event().wait], ["Stopped."]]
    await device.ask()
    await device.until(lambda: device.robot.speaker.frames_played > 3)
    home.voice.seconds = 0.5
    getattr(device.robot, interrupt)()
    await device.until(lambda: device.robot.microphone_open)
    assert not device.robot.speaker.playing
    await device.robot.hear(REQUEST)
    await device.until(lambda: device.attributes("reply").get("text") == "Stopped.")
    assert audible_seconds(device.robot.speaker.pcm) < 5


async def test_it_looks_thoughtful_until_the_answer_comes(home, mcp):
    go_on = asyncio.Event()
    home.agent.replies = [[go_on.wait, "Noon."]]
    await mcp.ask()
    await mcp.until(
        lambda: mcp.robot.face == "thinking" and not mcp.robot.microphone_open
    )
    go_on.set()
    await mcp.until_hung_up()
    await mcp.until(lambda: mcp.robot.face == "idle")


async def crash():
    raise RuntimeError


@pytest.mark.parametrize("fault", ["stt", "agent", "mid-reply", "hang", "no engine"])
async def test_a_failed_turn_apologises_and_the_next_one_works(
    home, mcp, monkeypatch, caplog, fault
):
    hass = home.hass
    monkeypatch.setattr(exchange, "MAX_THINKING_SECONDS", 2.0)
    home.ears.broken = fault == "stt"
    scripts = {
        "agent": [crash],
        "mid-reply": [LONG_OPENING, crash],
        "hang": [asyncio.Event().wait],
    }
    home.agent.replies = [scripts[fault]] if fault in scripts else []
    if fault == "no engine":
        pipeline = assist_pipeline.async_get_pipeline(hass)
        await assist_pipeline.async_update_pipeline(hass, pipeline, stt_engine=None)
        mcp.robot.tap_screen()
    else:
        await mcp.ask()
    await mcp.until_hung_up()

    assert home.voice.texts[-1].startswith("Sorry")
    assert "A voice turn failed" in caplog.text
    assert mcp.state("satellite") == "idle"
    assert await mcp.say() == "spoken"


async def test_a_reply_that_cannot_be_spoken_is_shown(home, device):
    home.voice.broken = True
    await device.ask()
    await device.until(lambda: device.robot.caption == "It is noon.")
    assert device.attributes("reply")["event_type"] == "silent"


async def test_an_engine_that_finds_the_end_of_speech_itself_is_not_cut_off(
    home, mcp, monkeypatch
):
    processing = stt.SpeechAudioProcessing(False, False, False)
    monkeypatch.setattr(type(home.ears), "audio_processing", processing)
    monkeypatch.setattr(exchange, "MAX_REQUEST_SECONDS", 3.0)
    await mcp.ask()
    await mcp.until_hung_up()
    assert len(home.agent.requests) == 1


async def test_the_selected_pipeline_answers(home, mcp):
    pipeline = await assist_pipeline.async_create_default_pipeline(
        home.hass, home.ears.entity_id, home.voice.entity_id, "Built in"
    )
    await mcp.select("pipeline", pipeline.name)
    await mcp.select("vad_sensitivity", "aggressive")
    home.ears.transcript = "gibberish"
    await mcp.ask()
    await mcp.until_hung_up()
    assert home.agent.requests == []
    assert mcp.attributes("reply")["text"].startswith("Sorry, I couldn't understand")


async def test_disabled_selects_do_not_break_talking(home, mcp):
    registry = er.async_get(home.hass)
    for key in ("pipeline", "vad_sensitivity"):
        registry.async_update_entity(
            mcp.entities[key], disabled_by=er.RegistryEntryDisabler.USER
        )
    await mcp.ask()
    await mcp.until_hung_up()
    assert mcp.attributes("reply")["text"] == "It is noon."


async def test_two_robots_talk_at_once_without_mixing(home, mcp, factory, impatient):
    await asyncio.gather(mcp.ask(), factory.ask())
    await asyncio.gather(mcp.until_hung_up(), factory.until_hung_up())

    requests = home.agent.requests
    assert {each.device_id for each in requests} == {mcp.id, factory.id}
    assert len({each.conversation_id for each in requests}) == 2
    for device in (mcp, factory):
        assert audible_seconds(device.robot.speaker.pcm) == pytest.approx(0.5, abs=0.03)


async def test_a_network_stall_does_not_submit_half_a_request(home, mcp):
    await mcp.wake()
    hearing = asyncio.create_task(mcp.robot.hear(REQUEST * 2))
    await mcp.until(lambda: len(home.ears.received) > 55_000)
    mcp.robot.stall_network(3)
    await hearing
    await mcp.until(lambda: home.agent.requests)
    energy = (samples_of(home.ears.received) ** 2).sum()
    assert energy > 1.4 * (samples_of(REQUEST) ** 2).sum()


async def test_a_tap_that_crosses_our_speech_does_not_cost_the_wake_word(mcp):
    mcp.robot.tool_delays["self.get_device_status"] = 0.3
    saying = asyncio.create_task(mcp.say())
    await mcp.until(lambda: mcp.robot.state is State.SPEAKING)
    await mcp.robot.send_raw('{"type": "listen", "state": "start", "mode": "manual"}')
    await mcp.until_hung_up()
    assert await saying == "spoken"


async def test_a_factory_robot_that_hangs_up_is_left_with_a_dark_ring(factory):
    await factory.wake()
    await factory.until(lambda: factory.state("satellite") == "listening")
    assert factory.robot.leds[0] != (0, 0, 0)
    factory.robot.tap_screen()
    await factory.until(lambda: set(factory.robot.leds) == {(0, 0, 0)})


async def test_the_echo_of_its_own_reply_is_not_answered(home, device, impatient):
    home.voice.audio = REQUEST
    home.agent.replies = [["What time is it now?"]]
    await device.ask()
    await device.until(lambda: device.robot.state is State.SPEAKING)
    await device.until(lambda: device.robot.microphone_open)
    played = samples_of(device.robot.speaker.pcm)[-24_000:]
    echo = np.interp(np.arange(0, len(played), 1.5), np.arange(len(played)), played) / 3
    await device.robot.hear(echo.astype("<i2").tobytes())
    await device.until_hung_up()
    assert len(home.agent.requests) == 1
