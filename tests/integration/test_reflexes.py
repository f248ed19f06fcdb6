"""The body's own life, on a clock that leaps."""

import asyncio
import itertools
import json
import time
from unittest.mock import patch

import numpy as np
import pytest
from homeassistant.components.calendar import CalendarEntity, CalendarEvent
from homeassistant.components.calendar.const import DATA_COMPONENT as CALENDARS
from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.stackchan.body import Audience
from custom_components.stackchan.relay import async_answer_brain
from simulator import Firmware, State
from tests.stand_ins.lips import LipReader, syllables

from .stand_ins import REQUEST

pytestmark = pytest.mark.usefixtures("clock")

DARK = [(0, 0, 0)] * 12
MINUTE = 60


async def faces_during(robot, seconds):
    """Return each face that a person would notice, with how long it showed."""
    seen = []
    for _ in range(round(seconds * 20)):
        seen.append(robot.face)
        await asyncio.sleep(0.05)
    runs = [(face, len(list(run)) / 20) for face, run in itertools.groupby(seen)]
    noticed = [run for run in runs if run[1] > 0.05]
    return [
        (face, pytest.approx(sum(each for _, each in run), abs=0.4))
        for face, run in itertools.groupby(noticed, lambda run: run[0])
    ]


def moves(device):
    return [call for call in device.robot.tool_calls if "set_head" in call.name]


async def moves_during(device, seconds):
    device.robot.tool_calls.clear()
    await asyncio.sleep(seconds)
    return moves(device)


async def pat(device, duration_ms=450):
    device.robot.end_pat(duration_ms)
    await asyncio.sleep(1)


async def test_a_face_fades_through_its_chain_which_can_be_changed(mcp):
    await mcp.act("express", face="surprised")
    assert await faces_during(mcp.robot, 8) == [
        *(("surprised", 1.5), ("happy", 5), ("idle", 1.5))
    ]

    await mcp.configure("looks", decay_scale=2, decay_chain="Surprised = 1 s, sad")
    await mcp.select("face", "thinking")
    await mcp.act("express", face="surprised")
    assert await faces_during(mcp.robot, 16) == [
        *(("surprised", 2), ("sad", 12), ("thinking", 2))
    ]
    assert mcp.robot.connections == 1


async def test_listening_thinking_and_speaking_look_distinct(home, mcp):
    home.agent.replies = [[lambda: asyncio.sleep(2), "It is noon."]]
    home.voice.seconds = 2
    robot, looks = mcp.robot, []

    async def look():
        await asyncio.sleep(1)
        looks.append((robot.face, max(robot.leds)))

    await mcp.wake()
    await look()
    await robot.hear(REQUEST)
    await mcp.until(lambda: robot.face == "thinking")
    await look()
    await mcp.until(lambda: robot.speaker.playing)
    await look()

    assert [face for face, _ in looks] == ["idle", "thinking", "idle"]
    assert len({color for _, color in looks} - {DARK[0]}) == 3


async def test_touches_are_told_apart_and_outlast_the_firmwares_reset(mcp):
    mcp.robot.end_pat(450)
    assert await faces_during(mcp.robot, 6) == [("happy", 5), ("idle", 1)]
    assert mcp.attributes("touch")["event_type"] == "pat"

    mcp.robot.end_pat(1200)
    assert await faces_during(mcp.robot, 11) == [
        *(("embarrassed", 5), ("happy", 5), ("idle", 1))
    ]
    assert mcp.attributes("touch")["event_type"] == "stroke"
    assert mcp.attributes("touch")["duration_ms"] == 1200

    kinds = []
    for _ in range(3):
        await pat(mcp)
        kinds.append(mcp.attributes("touch")["event_type"])
    assert kinds == ["pat", "double_pat", "pat"]


async def test_more_stroking_extends_the_face_and_moves_the_head_once(mcp):
    def shy_moves():
        return [call for call in moves(mcp) if call.arguments["yaw"] == -26]

    began = time.monotonic()
    for _ in range(4):
        mcp.robot.end_pat(1200)
        assert await faces_during(mcp.robot, 4) == [("embarrassed", 4)]
    (shy,) = shy_moves()
    assert shy.at - began >= 1.4  # The firmware's own swing comes first.

    await asyncio.sleep(6)
    await pat(mcp, 1200)
    await mcp.until(lambda: len(shy_moves()) == 2)


@pytest.mark.parametrize("who", ["ornament", "strangers"])
async def test_an_ornament_and_a_plain_toy_show_no_affection(mcp, who):
    if who == "ornament":
        await mcp.select("scene_mode", "off")
    else:
        mcp.entry.runtime_data.set_audience(Audience.ONLY_STRANGERS)
    await pat(mcp, 1200)
    await asyncio.sleep(5)
    assert {each["face"] for each in mcp.calls("set_avatar")} == {"idle"}
    assert {each["yaw"] for each in mcp.calls("set_head_angles")} == {0}
    assert mcp.attributes("touch")["event_type"] == "stroke"


async def test_breathing_is_small_and_yields_to_any_other_motion(mcp):
    await mcp.act("look", yaw=30, pitch=85)
    await asyncio.sleep(1)
    assert await moves_during(mcp, 8.5) == []

    sways = await moves_during(mcp, 120)
    gaps = np.diff([call.at for call in sways])
    assert len(sways) > 12
    assert gaps.min() >= 3.45
    assert {call.arguments["yaw"] for call in sways} <= set(range(28, 33))
    assert {call.arguments["pitch"] for call in sways} == {84, 85}

    await mcp.act("gesture", gesture="nod")
    await asyncio.sleep(1.2)
    assert (mcp.robot.yaw, mcp.robot.pitch) == (30, 85)
    assert await moves_during(mcp, 9) == []


async def test_the_motion_select_sets_a_budget_of_moves(mcp):
    await mcp.call("sleep_after", "set_value", value=0)
    counts = {}
    for level in ("calm", "lively", "off"):
        await mcp.select("motion", level)
        counts[level] = len(await moves_during(mcp, 60 * MINUTE))
    assert 200 < counts["calm"] <= 300
    assert 550 < counts["lively"] <= 900
    assert counts["off"] == 0
    assert mcp.state("asleep") == "off"


async def test_the_servos_rest_in_an_empty_room(mcp):
    presence = mcp.entry.runtime_data.sight.presence
    presence.publish(state=False)
    await mcp.configure("day", festive_dates="03-09")
    assert await moves_during(mcp, 5 * MINUTE) == []
    presence.publish(state=True)
    await mcp.until(lambda: mcp.robot.face == "surprised")  # The celebration waited.

    await asyncio.sleep(10)
    presence.publish(state=False)
    assert await moves_during(mcp, 20 * MINUTE) == []
    assert mcp.state("asleep") == "on"


async def test_the_night_ends_on_time_when_the_clocks_go_forward(clock, home):
    await home.hass.config.async_set_time_zone("Europe/Berlin")
    clock.set("2027-03-28 01:58")
    mcp = await home.pair()
    await mcp.configure("day", night_end="03:00:00")
    assert await moves_during(mcp, MINUTE) == []
    assert await moves_during(mcp, 2 * MINUTE)


@pytest.mark.parametrize("waker", ["touch", "talk"])
async def test_it_grows_drowsy_sleeps_and_is_startled_awake(mcp, waker):
    robot = mcp.robot
    await asyncio.sleep(15 * MINUTE)
    assert robot.pitch > 40
    await asyncio.sleep(2 * MINUTE)
    assert (mcp.state("asleep"), robot.blinking) == ("off", True)
    assert 20 < robot.pitch < 30
    await asyncio.sleep(1.1 * MINUTE)
    assert (mcp.state("asleep"), robot.blinking, robot.pitch) == ("on", False, 5)
    assert await moves_during(mcp, 30 * MINUTE) == []

    if waker == "touch":
        robot.end_pat(450)
    else:
        robot.tap_screen()
    await asyncio.sleep(0.5)
    assert (mcp.state("asleep"), robot.face) == ("off", "surprised")
    await mcp.until(lambda: robot.blinking and robot.pitch == 45)


async def test_a_whole_day(clock, home):
    clock.set("2027-03-09 22:00")
    mcp = await home.pair()
    robot = mcp.robot
    rows = async_capture_events(home.hass, EVENT_STATE_CHANGED)
    await clock.wait_until("23:00")
    assert mcp.state("asleep") == "on"

    await clock.wait_until("02:00")
    robot.tool_calls.clear()
    await pat(mcp)
    by_night = max(robot.leds)
    await asyncio.sleep(10)
    assert await moves_during(mcp, 8.5 * MINUTE) == []
    assert mcp.state("asleep") == "off"
    assert await moves_during(mcp, MINUTE) == []
    assert mcp.state("asleep") == "on"
    assert robot.speaker.frames_received == robot.speaker.frames_played
    assert home.voice.texts == []

    await clock.wait_until("07:30")
    for _ in range(2):
        await pat(mcp)
        await asyncio.sleep(10)
    assert home.voice.texts == ["Good morning! It is Wednesday."]
    await pat(mcp)
    assert max(robot.leds)[0] == pytest.approx(2 * by_night[0], rel=0.3)

    for hour in ("09:00", "13:00", "18:00"):
        await clock.wait_until(hour)
        assert mcp.state("asleep") == "on"
        await pat(mcp, 1500)
        assert len(await moves_during(mcp, 3 * MINUTE)) > 20
    await clock.wait_until("22:00")
    assert (robot.leds, robot.connections) == (DARK, 1)
    assert len(home.voice.texts) == 1
    assert len(rows) < 100


async def test_a_day_awake_makes_no_recorder_rows(home, mcp):
    await mcp.call("sleep_after", "set_value", value=0)
    rows = async_capture_events(home.hass, EVENT_STATE_CHANGED)
    assert len(await moves_during(mcp, 24 * 60 * MINUTE)) > 3000
    assert len(rows) < 10


async def test_the_ring_fades_and_a_users_light_holds(mcp):
    await mcp.configure("looks", led_table="sad = steady red\nhappy = off")
    await mcp.act("express", face="sad")
    await asyncio.sleep(8)
    reds = [each["r"] for each in mcp.calls("set_all")]
    peak = reds.index(255)
    # A busy machine skips frames.
    assert all(set(part) - {0, 255} for part in (reds[:peak], reds[peak:]))
    assert reds[: peak + 1] == sorted(reds[: peak + 1])
    assert reds[peak:] == sorted(reds[peak:], reverse=True)
    assert mcp.robot.leds == DARK

    await mcp.call("leds", "turn_on", rgb_color=[0, 255, 0], brightness=255)
    await mcp.call("ember", "turn_on")
    await mcp.act("express", face="sad")
    await asyncio.sleep(2)
    assert mcp.robot.leds == [(0, 255, 0)] * 12
    await asyncio.sleep(10)
    await mcp.call("leds", "turn_off")
    await mcp.until(lambda: 0 < mcp.robot.leds[0][0] < 64)
    await mcp.select("scene_mode", "silent")
    await mcp.until(lambda: mcp.robot.leds == DARK, timeout=0.1)


async def test_a_slow_robot_gets_the_latest_state_and_no_backlog(mcp):
    for tool in ("self.display.set_avatar", "self.led.set_all", "self.led.set_many"):
        mcp.robot.tool_delays[tool] = 0.5
    for face in ("happy", "thinking", "surprised") * 20 + ("sad",):
        await mcp.act("express", face=face)
        await asyncio.sleep(0.02)
    await mcp.until(lambda: mcp.robot.face == "sad", timeout=2)
    assert len(mcp.robot.tool_calls) < 12


async def test_the_mouth_follows_the_audio(home, mcp):
    home.voice.audio = syllables(12, seed=4)
    robot, lips = mcp.robot, LipReader(mcp.robot)
    saying = asyncio.create_task(mcp.say())
    await asyncio.sleep(3)
    await mcp.act("express", face="happy")  # It cancels the mouth's sequence.
    await saying

    errors = lips.errors()
    assert len(errors) == 23
    assert np.percentile(np.abs(errors), 90) < 0.08
    steps = json.loads(mcp.calls("set_mouth_sequence")[-1]["steps_json"])
    assert steps[-1]["shape"] == robot.avatar.mouth == "closed"


async def test_shaking_centres_the_head_with_hysteresis(home):
    mcp = await home.pair(imu_tool=True)
    robot = mcp.robot
    await mcp.act("look", yaw=60)
    await asyncio.sleep(20)
    changes = async_capture_events(home.hass, EVENT_STATE_CHANGED)
    link = mcp.entry.runtime_data.robot
    knock = [3 * await link.read_acceleration()]
    with patch.object(link, "read_acceleration", side_effect=knock) as read:
        await mcp.until(lambda: read.called)
    await asyncio.sleep(20)
    assert changes == []

    robot.shake(200)
    await mcp.until(lambda: mcp.state("shaking") == "on", timeout=60)
    await mcp.until(lambda: (robot.yaw, robot.pitch) == (0, 45))
    await mcp.until(lambda: robot.face == "surprised", timeout=180)
    await asyncio.sleep(220)
    assert mcp.state("shaking") == "off"
    assert abs(robot.yaw - 60) < 3
    assert len(changes) == 2


async def test_an_action_simulates_shaking_without_an_imu(mcp):
    assert "shaking" not in mcp.entities
    await mcp.act("look", yaw=60)
    await mcp.until(lambda: mcp.robot.yaw == 60)
    await mcp.select("motion", "off")
    await mcp.act("simulate_shaking", duration=35)
    assert await moves_during(mcp, 3) == []
    await mcp.select("motion", "calm")
    await mcp.until(lambda: mcp.robot.yaw == 0, timeout=3)
    assert await moves_during(mcp, 29) == []
    await mcp.until(lambda: mcp.robot.yaw == 60, timeout=20)


class Calendar(CalendarEntity):
    _attr_name = "family"
    event = None

    def __init__(self, *events):
        self.events = events

    async def async_get_events(self, hass, start_date, end_date):
        return list(self.events)


class BrokenCalendar(Calendar):
    _attr_name = "work"

    async def async_get_events(self, hass, start_date, end_date):
        raise ConnectionError


@pytest.fixture
async def morning(clock, home):
    hass = home.hass
    clock.set("2027-03-09 07:00")
    today = dt_util.start_of_local_day(dt_util.now())
    events = [
        CalendarEvent(today.replace(hour=hour), today.replace(hour=hour + 1), title)
        for hour, title in ((15, "Choir"), (9, "Dentist {0}"))
    ]
    for domain in ("calendar", "weather"):
        assert await async_setup_component(hass, domain, {})
    await hass.data[CALENDARS].async_add_entities([Calendar(*events), BrokenCalendar()])
    hass.states.async_set("weather.home", "partlycloudy", {"temperature": 11.6})
    hass.states.async_set("todo.chores", "3")
    hass.states.async_set("todo.broken", "unavailable")
    return await home.pair()


async def test_the_first_pat_of_the_morning_gets_one_sentence(home, morning):
    sentence = (
        "Good morning! It is 12 degrees and partly cloudy, you have Dentist {0} at"
        " 9:00, and there are 3 things on your list."
    )
    await pat(morning)
    await morning.until(lambda: home.voice.texts == [sentence])
    await asyncio.sleep(5)
    await morning.reload()
    await morning.until(lambda: morning.state("connected") == "on")
    await pat(morning)
    await asyncio.sleep(5)
    assert len(home.voice.texts) == 1
    assert await async_answer_brain(home.hass, "morning_brief", {}) == {"say": sentence}


async def test_a_guest_does_not_get_the_mornings_news(home, morning):
    morning.entry.runtime_data.set_audience(Audience.GUEST)
    await pat(morning)
    await asyncio.sleep(5)
    assert home.voice.texts == []
    answer = await async_answer_brain(home.hass, "morning_brief", {})
    assert answer == {"say": "Good morning! It is 12 degrees and partly cloudy."}

    morning.entry.runtime_data.set_audience(Audience.HOUSEHOLD)
    await morning.configure("day", morning_sources=["todo.chores"])
    await morning.select("scene_mode", "silent")
    await pat(morning)
    assert morning.robot.caption.startswith("Good morning! There are 3 things")
    assert home.voice.texts == []


@pytest.mark.parametrize("source", ["dates", "calendar"])
async def test_a_festive_day_glows_blushes_and_celebrates_once(home, mcp, source):
    robot = mcp.robot
    if source == "dates":
        await mcp.configure("day", festive_dates="12-25\n３－９ ＝ Cake day")
    else:
        await mcp.configure("day", festive_calendar="calendar.days")
        home.hass.states.async_set("calendar.days", "on", {"message": "Cake day"})
    await mcp.until(lambda: robot.face == "surprised")
    await asyncio.sleep(20)
    red, green, blue = robot.leds[0]
    assert red > blue > green
    scene = await async_answer_brain(home.hass, "scene.get", {})
    assert scene["festive"] == {"active": True, "title": "Cake day"}

    await mcp.reload()
    await mcp.until(lambda: mcp.state("connected") == "on")
    assert await faces_during(robot, 20) == [("idle", 20)]
    await pat(mcp)
    assert robot.face == "embarrassed"

    home.hass.states.async_set("calendar.days", "off")
    await asyncio.sleep(12 * 60 * MINUTE)
    await pat(mcp)
    assert robot.face == "surprised"
    await asyncio.sleep(20)
    assert robot.leds == DARK


async def test_a_factory_robot_gets_faces_but_no_light_that_could_stay_on(home):
    factory = await home.pair(Firmware.FACTORY)
    assert factory.entities.keys().isdisjoint({"asleep", "motion", "ember", "tasks"})
    await factory.wake()
    await factory.act("express", face="sad", duration=2)
    await factory.until(lambda: factory.robot.face == "sad")
    await factory.until(lambda: factory.robot.face == "neutral")
    await factory.until(lambda: factory.robot.state is State.IDLE, timeout=30)
    assert factory.calls("set_led_color") == factory.calls("set_head_angles") == []
