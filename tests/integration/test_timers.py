"""Voice timers, and announcements that wait for a person."""

import asyncio

import pytest
from homeassistant.components import assist_pipeline, persistent_notification
from homeassistant.components.intent.const import TIMER_DATA
from homeassistant.const import EVENT_CALL_SERVICE
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import intent
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.common import (
    async_capture_events,
    async_mock_service,
)

from custom_components.stackchan.body import Audience
from custom_components.stackchan.voice.outbox import MAX_WAITING
from simulator import Firmware

from .stand_ins import audible_seconds

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture
def phone(hass):
    return async_mock_service(hass, "notify", "phone")


async def tell(device, wish, **slots):
    slots = {slot: {"value": value} for slot, value in slots.items()}
    await intent.async_handle(
        device.hass, "test", wish, slots, language="en", device_id=device.id
    )


async def restart(device, after_seconds=5):
    """Do to the timers what a restart does: Home Assistant forgets its own."""
    hass = device.hass
    assert await hass.config_entries.async_unload(device.entry.entry_id)
    for timer_id in list(hass.data[TIMER_DATA].timers):
        hass.data[TIMER_DATA].cancel_timer(timer_id)
    await asyncio.sleep(after_seconds)
    assert await hass.config_entries.async_setup(device.entry.entry_id)
    await asyncio.sleep(0.1)


def seconds_left(device):
    end = dt_util.parse_datetime(device.state("next_timer"))
    return (end - dt_util.utcnow()).total_seconds()


@pytest.mark.parametrize("silencer", ["pat", "button", "tap", "stop"])
async def test_a_timer_rings_until_it_is_answered(home, mcp, phone, silencer):
    speaker = mcp.robot.speaker
    await mcp.configure("timers", timer_notifier="notify.phone")
    await tell(mcp, "HassStartTimer", minutes=10, name="pasta")
    assert seconds_left(mcp) == pytest.approx(600, abs=2)
    speaker.clear()
    await asyncio.sleep(598)
    assert speaker.frames_received == 0
    await asyncio.sleep(15)
    assert home.voice.texts == ["The pasta timer is done."]
    assert mcp.attributes("timer")["name"] == "pasta"
    assert audible_seconds(speaker.pcm) > 2

    if silencer == "pat":
        mcp.robot.end_pat(450)
    elif silencer == "stop":
        assert mcp.state("speaker") == "playing"
        await mcp.call("speaker", "media_stop")
    elif silencer == "tap":
        mcp.robot.tap_screen()
    else:
        await mcp.call("silence_timer", "press")
    await asyncio.sleep(1)
    speaker.clear()
    await asyncio.sleep(200)
    assert (speaker.frames_received, phone) == (0, [])
    assert mcp.state("next_timer") == "unknown"


async def test_a_timer_is_set_by_voice_through_assist(home, device):
    await assist_pipeline.async_update_pipeline(
        home.hass,
        assist_pipeline.async_get_pipeline(home.hass),
        conversation_engine="conversation.home_assistant",
    )
    home.ears.transcript = "Set a timer for ten minutes."
    await device.ask()
    await device.until(lambda: device.state("next_timer") != "unknown")
    assert seconds_left(device) == pytest.approx(600, abs=5)


async def test_a_timer_that_nobody_answers_stops_and_is_passed_on(home, mcp, phone):
    await mcp.configure("timers", timer_notifier="notify.phone")
    await tell(mcp, "HassStartTimer", minutes=1, seconds=30, name="secret")
    mcp.entry.runtime_data.set_audience(Audience.GUEST)
    calls = async_capture_events(home.hass, EVENT_CALL_SERVICE)
    await asyncio.sleep(220)
    assert home.voice.texts == ["The 1 minute 30 second timer is done."]
    assert [call.data["message"] for call in phone] == ["The secret timer is done."]
    assert "secret" not in str([call.data for call in calls])
    assert not mcp.robot.speaker.playing


async def test_timers_survive_a_restart_and_a_reload(home, mcp):
    await tell(mcp, "HassStartTimer", minutes=5, name="tea")
    await tell(mcp, "HassPauseTimer")
    for minutes in (10, 20):
        await tell(mcp, "HassStartTimer", minutes=minutes)
    await restart(mcp, 100)
    await mcp.reload()
    await asyncio.sleep(0.1)
    assert seconds_left(mcp) == pytest.approx(500, abs=5)
    assert len(mcp.attributes("next_timer")["timers"]) == 3
    assert {"name": "tea", "paused_seconds": 300} in mcp.attributes("next_timer")[
        "timers"
    ]

    await tell(mcp, "HassCancelTimer", start_minutes=20)
    await asyncio.sleep(510)
    assert home.voice.texts == ["The 10 minute timer is done."]
    mcp.robot.end_pat(450)
    await asyncio.sleep(1)
    await tell(mcp, "HassUnpauseTimer")
    await restart(mcp, 400)
    await mcp.until(lambda: home.voice.texts[1:] == ["The tea timer is done."], 30)


async def test_a_timer_that_ends_during_a_reply_follows_it(home, mcp):
    home.voice.seconds = 6
    await mcp.ask()
    await mcp.until(lambda: mcp.robot.speaker.playing)
    await tell(mcp, "HassStartTimer", seconds=2)
    await mcp.until(lambda: mcp.attributes("reply").get("text") == "It is noon.")
    assert audible_seconds(mcp.robot.speaker.pcm) >= 6
    await mcp.until(lambda: home.voice.texts[-1] == "The 2 second timer is done.", 30)
    assert mcp.robot.speaker.frames_dropped == 0


async def test_a_pat_does_not_answer_a_timer_that_has_yet_to_ring(home, mcp):
    home.voice.seconds = 6
    await mcp.ask()
    await mcp.until(lambda: mcp.robot.speaker.playing)
    await tell(mcp, "HassStartTimer", seconds=1)
    await asyncio.sleep(2)
    mcp.robot.end_pat(450)
    await mcp.until(lambda: home.voice.texts[-1] == "The 1 second timer is done.", 30)


async def test_a_timer_rings_on_after_a_restart_until_it_is_answered(home, mcp):
    await tell(mcp, "HassStartTimer", seconds=1, name="tea")
    await asyncio.sleep(2)
    ended_at = mcp.state("timer")
    await restart(mcp)
    await mcp.until(lambda: home.voice.texts == ["The tea timer is done."], 30)
    assert mcp.state("timer") == ended_at

    mcp.robot.end_pat(450)
    await asyncio.sleep(1)
    await restart(mcp)
    mcp.robot.speaker.clear()
    await asyncio.sleep(30)
    assert mcp.robot.speaker.frames_received == 0


async def test_an_overdue_timer_waits_for_a_robot_that_has_backed_off(home):
    slow = {"reconnect_seconds": 5, "reconnect_max_seconds": 60}
    mcp = await home.pair(timings=slow)
    await tell(mcp, "HassStartTimer", minutes=1)
    assert await home.hass.config_entries.async_unload(mcp.entry.entry_id)
    await asyncio.sleep(80)  # It tries after 5, 15, 35, 75 and 135 seconds.
    assert await home.hass.config_entries.async_setup(mcp.entry.entry_id)
    await mcp.until(lambda: home.voice.texts == ["The 1 minute timer is done."], 70)


async def test_a_timer_rings_past_a_full_outbox(home, mcp):
    for _ in range(MAX_WAITING):
        await mcp.say(wait_for_presence=True)
    await tell(mcp, "HassStartTimer", seconds=1)
    await mcp.until(lambda: home.voice.texts == ["The 1 second timer is done."])


@pytest.mark.parametrize("mode", ["voice", "silent", "off"])
@pytest.mark.parametrize("firmware", list(Firmware))
async def test_the_fallbacks_stand_in_but_make_no_forbidden_sound(
    home, phone, firmware, mode
):
    device = await home.pair(firmware)
    played = async_mock_service(home.hass, "media_player", "play_media")
    await device.configure(
        "timers", timer_notifier="notify.phone", timer_speaker="media_player.kitchen"
    )
    await device.select("scene_mode", mode)
    device.robot.speaker.clear()
    await tell(device, "HassStartTimer", minutes=1)
    await asyncio.sleep(65)

    rings_itself = (firmware, mode) == (Firmware.MCP, "voice")
    assert bool(device.robot.speaker.frames_received) == rings_itself
    assert len(phone) == (not rings_itself)
    assert len(played) == (mode == "voice" and not rings_itself)
    assert device.robot.sounds == []


async def test_with_no_fallback_a_timer_is_still_not_lost(home, factory):
    await tell(factory, "HassStartTimer", hours=1)
    await asyncio.sleep(3605)
    notes = persistent_notification._async_get_or_create_notifications(home.hass)  # noqa: SLF001
    assert "The 1 hour timer is done." in [note["message"] for note in notes.values()]


@pytest.mark.parametrize("mirror", [False, True])
async def test_a_factory_robot_chimes_by_itself_only_if_asked_to(factory, mirror):
    await factory.configure("timers", mirror_timers=mirror)
    await factory.wake()
    for minutes in (2, 3):
        await tell(factory, "HassStartTimer", minutes=minutes)
        await asyncio.sleep(0.5)
    await tell(factory, "HassCancelTimer", start_minutes=3)
    await factory.until_hung_up(timeout=30)
    factory.robot.sounds.clear()
    await asyncio.sleep(200)
    assert factory.robot.sounds == ["chime"] * mirror


async def test_a_message_waits_for_a_person_across_a_reload(home, mcp, phone):
    waiting = {"wait_for_presence": True, "fallback_notifier": "notify.phone"}
    assert await mcp.say("First.", **waiting) == "queued"
    await mcp.reload()
    await asyncio.sleep(600)
    assert home.voice.texts == []

    mcp.robot.end_pat(450)
    await mcp.until(lambda: mcp.attributes("announcement")["event_type"] == "delivered")
    assert mcp.attributes("announcement")["text"] == "First."
    assert await mcp.say("Second.", **waiting) == "spoken"
    assert (home.voice.texts, phone) == (["First.", "Second."], [])


@pytest.mark.parametrize("while_down", [False, True])
async def test_an_expired_message_goes_to_the_notifier(mcp, phone, while_down):
    await mcp.say(
        wait_for_presence=True, fallback_notifier="notify.phone", expires_in=60
    )
    await (restart(mcp, 65) if while_down else asyncio.sleep(65))
    assert [call.data["message"] for call in phone] == ["Dinner is ready."]
    assert mcp.attributes("announcement")["event_type"] == "expired"
    with pytest.raises(ServiceValidationError, match=r"notify\.fone"):
        await mcp.say(fallback_notifier="notify.fone")


async def test_a_guest_stops_a_waiting_message_but_not_a_fresh_one(home, mcp):
    home.voice.seconds = 5
    speaker, robot = mcp.robot.speaker, mcp.entry.runtime_data
    await mcp.say("Private.", wait_for_presence=True)
    speaker.clear()
    mcp.robot.end_pat(450)
    await mcp.until(lambda: speaker.playing)
    robot.set_audience(Audience.GUEST)
    await asyncio.sleep(10)
    assert audible_seconds(speaker.pcm) < 0.7
    assert await mcp.say("The doorbell.") == "spoken"

    robot.set_audience(Audience.HOUSEHOLD)
    mcp.robot.end_pat(450)
    await mcp.until(lambda: mcp.attributes("announcement")["event_type"] == "delivered")
    assert home.voice.texts == ["Private.", "The doorbell.", "Private."]
