"""Speaking unasked: the say action, the notifier, the satellite and the outbox."""

import asyncio
from datetime import timedelta

import pytest
from homeassistant.components import assist_pipeline
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.common import (
    async_capture_events,
    async_mock_service,
)

from custom_components.stackchan.robot import robot
from custom_components.stackchan.voice import exchange, outbox
from simulator import Firmware, State

from .stand_ins import REQUEST, YES, audible_seconds, loudness

pytestmark = pytest.mark.usefixtures("clock")


async def test_say_returns_when_the_last_word_has_been_heard(home, mcp):
    home.voice.seconds = 3
    assert await mcp.say() == "spoken"

    speaker = mcp.robot.speaker
    assert not speaker.playing
    assert audible_seconds(speaker.pcm) == pytest.approx(3, abs=0.03)
    assert speaker.max_queued <= 10
    assert mcp.robot.connections == 1


async def test_a_quiet_message_is_softer_and_leaves_the_volume_alone(mcp):
    writes = mcp.robot.flash_writes
    await mcp.say()
    normal = loudness(mcp.robot.speaker.pcm)
    mcp.robot.speaker.clear()
    await mcp.say(quiet=True)

    assert loudness(mcp.robot.speaker.pcm) / normal == pytest.approx(0.35, abs=0.05)
    assert mcp.robot.flash_writes == writes


async def test_messages_take_turns(home, mcp):
    statuses = await asyncio.gather(*(mcp.say(f"Number {n}.") for n in range(3)))
    assert statuses == ["spoken"] * 3
    assert home.voice.texts == ["Number 0.", "Number 1.", "Number 2."]
    assert audible_seconds(mcp.robot.speaker.pcm) == pytest.approx(1.5, abs=0.08)


async def test_a_message_during_a_reply_follows_it(home, device):
    home.voice.seconds = 1
    await device.ask()
    await device.until(lambda: device.robot.speaker.playing)
    assert await device.say() == "spoken"
    assert audible_seconds(device.robot.speaker.pcm) == pytest.approx(2, abs=0.05)


async def test_an_intent_that_says_something_does_not_wait_for_itself(home, mcp):
    statuses = []

    async def say():
        statuses.append(await mcp.say())

    home.agent.replies = [[say, "Done."]]
    await mcp.ask()
    await mcp.until_hung_up()
    assert (statuses, home.voice.texts) == (["queued"], ["Done.", "Dinner is ready."])


async def test_a_message_waits_for_a_robot_that_is_reconnecting_after_a_talk(home):
    device = await home.pair(
        timings={"reconnect_seconds": 1.5, "reconnect_max_seconds": 2}
    )
    await device.ask()
    await device.until(lambda: not device.robot.connected)
    assert await device.say() == "spoken"


async def test_a_factory_robot_says_what_waited_then_listens_again(home, factory):
    assert await factory.say("First.") == "queued"
    assert await factory.say("Second.") == "queued"
    await factory.reload()
    assert factory.state("waiting") == "2"

    await factory.wake()
    await factory.until(
        lambda: factory.state("waiting") == "0" and factory.robot.microphone_open
    )
    await factory.robot.hear(REQUEST)
    await factory.until(
        lambda: home.voice.texts == ["First.", "Second.", "It is noon."]
    )


async def test_a_person_who_speaks_at_once_goes_before_what_waited(home, factory):
    await factory.say()
    await factory.ask()
    await factory.until(lambda: factory.state("waiting") == "0")
    assert home.voice.texts == ["It is noon.", "Dinner is ready."]


async def test_a_message_expires(home, factory, hass_storage):
    assert await factory.say("Stale.", expires_in=1) == "queued"
    assert "Stale." in str(hass_storage)
    await factory.until(lambda: factory.state("waiting") == "0")
    await factory.reload()
    assert "Stale." not in str(hass_storage)


async def test_a_message_that_expired_during_a_restart_is_dropped(
    home, factory, hass_storage
):
    await factory.say()
    assert await home.hass.config_entries.async_unload(factory.entry.entry_id)
    (stored,) = hass_storage["stackchan.aabbcc000001.outbox"]["data"]["waiting"]
    stored["expires_at"] = (dt_util.utcnow() - timedelta(seconds=1)).timestamp()
    assert await home.hass.config_entries.async_setup(factory.entry.entry_id)
    assert factory.state("waiting") == "0"


async def test_a_message_cut_off_by_a_lost_connection_is_said_again(home, mcp):
    home.voice.seconds = 2
    saying = asyncio.create_task(mcp.say())
    await mcp.until(lambda: mcp.robot.speaker.playing)
    await mcp.robot.power_off()
    assert await saying == "queued"

    mcp.robot.speaker.clear()
    await mcp.robot.power_on()
    await mcp.until(lambda: mcp.state("waiting") == "0")
    assert audible_seconds(mcp.robot.speaker.pcm) == pytest.approx(2, abs=0.05)


async def test_a_message_cut_off_by_a_person_is_not(home, mcp):
    home.voice.seconds = 20
    saying = asyncio.create_task(mcp.say())
    await mcp.until(lambda: mcp.robot.speaker.playing)
    mcp.robot.tap_screen()
    assert (await saying, mcp.state("waiting")) == ("spoken", "0")


async def test_a_message_that_a_person_forestalls_is_said_afterwards(
    home, mcp, impatient
):
    home.voice.delay = 1
    saying = asyncio.create_task(mcp.say())
    await asyncio.sleep(0.2)
    mcp.robot.tap_screen()
    assert await saying == "spoken"
    assert audible_seconds(mcp.robot.speaker.pcm) == pytest.approx(0.5, abs=0.03)


async def test_a_message_does_not_expire_in_mid_sentence(home, mcp):
    home.voice.seconds = 1.5
    assert await mcp.say(expires_in=1) == "spoken"


async def test_a_message_into_a_dead_link_is_not_called_spoken(mcp, monkeypatch):
    monkeypatch.setattr(robot, "MAX_STALL_SECONDS", 0.5)
    saying = asyncio.create_task(mcp.say())
    await mcp.until(lambda: mcp.robot.speaker.frames_received)
    mcp.robot.unanswered_tools.add("self.get_device_status")
    assert await saying == "queued"


async def test_announce_lets_a_turn_finish(home, mcp):
    async def announce():
        await mcp.call("satellite", "announce", message="Door.", preannounce=False)

    home.agent.replies = [[announce, "Done."]]
    await mcp.ask()
    await mcp.until_hung_up()
    assert home.voice.texts == ["Done.", "Door."]


async def test_a_message_outlasts_a_failing_voice(home, mcp, monkeypatch, caplog):
    monkeypatch.setattr(outbox, "RETRY_SECONDS", 0.5)
    home.voice.broken = True
    assert await mcp.say() == "queued"
    assert "Dinner" not in caplog.text
    home.voice.broken = False
    await mcp.until(lambda: mcp.state("waiting") == "0")
    assert audible_seconds(mcp.robot.speaker.pcm) == pytest.approx(0.5, abs=0.03)


async def test_the_outbox_is_bounded(factory):
    for number in range(outbox.MAX_WAITING):
        await factory.say(f"Number {number}.")
    with pytest.raises(
        HomeAssistantError, match="20 announcements are already waiting"
    ):
        await factory.say()


async def test_without_a_voice_the_caller_is_told_what_to_do(home, mcp):
    pipeline = assist_pipeline.async_get_pipeline(home.hass)
    await assist_pipeline.async_update_pipeline(
        home.hass, pipeline, tts_engine="tts.gone"
    )
    with pytest.raises(ServiceValidationError, match="has no text-to-speech"):
        await mcp.say()


async def test_the_notifier_says_the_title_too(home, mcp):
    await mcp.call("speech", "send_message", title="Laundry", message="It is dry.")
    assert home.voice.texts == ["Laundry: It is dry."]
    assert mcp.robot.speaker.frames_played > 0
    with pytest.raises(ServiceValidationError, match="1 to 2000 characters"):
        await mcp.call("speech", "send_message", message="long " * 500)


async def test_announce_plays_the_chime_and_then_the_message(home, mcp):
    await mcp.call("satellite", "announce", message="Hello.", preannounce=False)
    plain = len(mcp.robot.speaker.pcm)
    mcp.robot.speaker.clear()
    await mcp.call("satellite", "announce", message="Hello.")

    assert len(mcp.robot.speaker.pcm) > plain + 10_000
    assert home.voice.texts == ["Hello."]
    assert mcp.state("satellite") == "idle"


async def test_two_satellite_announcements_take_turns_and_none_counts_as_waiting(
    home, mcp
):
    changes = async_capture_events(home.hass, "state_changed")
    await asyncio.gather(
        *(
            mcp.call("satellite", "announce", message=text, preannounce=False)
            for text in ("One.", "Two.")
        )
    )
    assert audible_seconds(mcp.robot.speaker.pcm) == pytest.approx(1, abs=0.05)
    assert mcp.entities["waiting"] not in {each.data["entity_id"] for each in changes}


async def test_a_missing_chime_does_not_lose_the_message(mcp):
    await mcp.call(
        "satellite", "announce", message="Hello.", preannounce_media_id="/missing.mp3"
    )
    assert audible_seconds(mcp.robot.speaker.pcm) == pytest.approx(0.5, abs=0.03)


async def test_announce_takes_over_from_an_open_microphone(mcp):
    await mcp.wake()
    await mcp.until(lambda: mcp.state("satellite") == "listening")
    announcing = asyncio.create_task(
        mcp.call("satellite", "announce", message="Hello.")
    )
    await mcp.until(lambda: mcp.robot.speaker.playing)
    assert mcp.state("satellite") == "responding"
    await announcing


async def test_announce_to_a_robot_that_is_away_is_queued(factory):
    await factory.call("satellite", "announce", message="Hello.")
    assert factory.state("waiting") == "1"


async def test_start_conversation_speaks_and_then_listens(home, mcp):
    await mcp.call(
        "satellite", "start_conversation", start_message="Tea?", preannounce=False
    )
    await mcp.until(lambda: mcp.robot.microphone_open)
    assert mcp.state("satellite") == "listening"
    await mcp.robot.hear(YES)
    await mcp.until_hung_up()

    assert home.agent.requests[0].extra_system_prompt == "Tea?"
    assert audible_seconds(mcp.robot.speaker.pcm) == pytest.approx(1, abs=0.05)


async def ask_question(device):
    answers = [{"id": "agree", "sentences": ["yes"]}]
    return await device.call(
        "satellite",
        "ask_question",
        question="Tea?",
        answers=answers,
        preannounce=False,
        response=True,
    )


async def test_ask_question_hears_a_prompt_one_word_answer(home, device):
    home.ears.transcript = "Yes."
    if device.robot.firmware is Firmware.FACTORY:
        await device.wake()
        await device.until(lambda: device.state("satellite") == "listening")
    asking = asyncio.create_task(ask_question(device))
    await device.until(lambda: device.robot.state is State.SPEAKING)
    await device.until(lambda: device.robot.microphone_open)
    await device.robot.hear(YES)

    assert (await asking)["id"] == "agree"
    assert home.agent.requests == []
    await device.until_hung_up()


async def test_an_unanswered_question_ends(mcp, monkeypatch):
    monkeypatch.setattr(exchange, "FIRST_WORD_SECONDS", 2.0)
    with pytest.raises(HomeAssistantError, match="No answer"):
        await ask_question(mcp)
    await mcp.until_hung_up()


async def test_a_question_needs_a_robot_that_is_there(factory):
    with pytest.raises(HomeAssistantError, match="only during a conversation"):
        await ask_question(factory)
    assert factory.state("waiting") == "0"


async def test_a_question_fails_when_the_robot_vanishes(home, mcp):
    home.voice.seconds = 5
    asking = asyncio.create_task(ask_question(mcp))
    await mcp.until(lambda: mcp.robot.speaker.playing)
    await mcp.robot.power_off()
    with pytest.raises(HomeAssistantError, match="could not ask"):
        await asking
    assert mcp.state("waiting") == "0"


async def test_the_words_are_spoken_but_left_out_of_the_events_of_calls(home, mcp):
    calls = async_capture_events(home.hass, "call_service")
    async_mock_service(home.hass, "notify", "phone")
    await mcp.say("Secret one.")
    await mcp.call("speech", "send_message", message="Secret two.")
    await mcp.call("satellite", "announce", message="Secret three.", preannounce=False)
    speech = {
        "entity_id": home.voice.entity_id,
        "media_player_entity_id": mcp.entities["speaker"],
        "message": "Secret four.",
    }
    await home.hass.services.async_call("tts", "speak", speech, blocking=True)
    await mcp.until(lambda: len(home.voice.texts) == 4)
    await home.hass.services.async_call("notify", "phone", {"message": "Not ours."})

    assert all(text.startswith("Secret") for text in home.voice.texts)
    assert "Secret" not in str([call.data for call in calls])
    assert calls[-1].data["service_data"] == {"message": "Not ours."}
