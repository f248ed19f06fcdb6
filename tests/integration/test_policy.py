"""The scene modes, the LED mode and the privacy switch, as seen on the robot."""

import asyncio
import time

import pytest
from homeassistant.components.homeassistant.exposed_entities import async_should_expose
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError

from custom_components.stackchan.body import LedMode, Policy, SceneMode
from simulator import Firmware, State

from .stand_ins import REQUEST, loudness

pytestmark = pytest.mark.usefixtures("clock")

DARK = {(0, 0, 0)}


@pytest.mark.parametrize(
    ("mode", "at_home", "gain", "light", "unprompted"),
    [
        (SceneMode.VOICE, True, 1, True, True),
        (SceneMode.VOICE, False, 1, True, True),
        (SceneMode.QUIET, True, 0.35, True, True),
        (SceneMode.SILENT, True, 0, False, True),
        (SceneMode.OFF, True, 0, False, False),
        (SceneMode.AUTO, True, 1, True, True),
        (SceneMode.AUTO, False, 0.35, False, True),
        (None, True, 0, False, False),
    ],
)
def test_the_mode_table(mode, at_home, gain, light, unprompted):
    policy = Policy(mode, at_home=at_home)
    assert (policy.gain(), policy.may_light, policy.may_act_unprompted) == (
        gain,
        light,
        unprompted,
    )
    assert policy.may_open_microphone == (gain > 0)
    assert not Policy(mode, privacy=True).may_open_microphone
    assert not Policy(mode, LedMode.OFF, at_home=at_home).may_light
    assert Policy(mode, LedMode.ON, at_home=at_home).may_light == (mode is not None)


async def test_quiet_mode_scales_the_samples(mcp):
    await mcp.say()
    normal = loudness(mcp.robot.speaker.pcm)
    mcp.robot.speaker.clear()
    await mcp.select("scene_mode", "quiet")
    await mcp.say()
    assert loudness(mcp.robot.speaker.pcm) < normal / 2
    assert mcp.calls("set_volume") == []


@pytest.mark.parametrize("mode", ["silent", "off"])
async def test_a_silent_reply_is_a_gesture_a_caption_and_an_event(
    home, device, mode, impatient
):
    home.agent.replies = [["Which room?"]]
    await device.select("scene_mode", mode)
    await device.ask()
    await device.until(lambda: device.robot.caption == "Which room?")
    assert set(device.robot.leds[1:]) == DARK
    sounds = list(device.robot.sounds)
    await device.until_hung_up()

    reply = device.attributes("reply")
    assert (reply["event_type"], reply["text"]) == ("silent", "Which room?")
    assert len(device.calls("set_head_angles")) >= 2
    assert (home.voice.texts, device.robot.speaker.frames_received) == ([], 0)
    assert device.robot.sounds == sounds
    assert not [each for each in device.robot.messages if each.get("state") == "start"]
    await device.until(lambda: device.robot.face != "off")


async def test_a_factory_robot_hears_on_while_a_silent_reply_shows(home, factory):
    await factory.select("scene_mode", "silent")
    await factory.ask()
    await factory.until(lambda: factory.robot.caption == "It is noon.")
    await factory.robot.hear(REQUEST)
    await factory.until(lambda: len(home.agent.requests) == 2)


async def test_a_summons_that_is_already_over_opens_nothing(mcp):
    await mcp.select("scene_mode", "silent")
    mcp.robot.stall_network(1)
    for _ in range(2):
        mcp.robot.tap_screen()
        await asyncio.sleep(0.2)
    await mcp.until_hung_up()
    assert "listen" not in {each["type"] for each in mcp.robot.messages}


async def test_a_caption_tool_lets_the_face_stay(home):
    device = await home.pair(caption_tool=True)
    await device.select("scene_mode", "silent")
    assert await device.say("Psst.") == "silenced"
    await device.until(
        lambda: device.robot.caption == "Psst." and device.robot.face == "happy"
    )
    assert {"face": "off"} not in device.calls("set_avatar")


async def test_tightening_the_mode_stops_the_frames_at_once(home, device):
    home.voice.seconds = 20
    robot = device.robot
    if robot.firmware is Firmware.FACTORY:
        await device.wake()
        await device.until(lambda: device.state("connected") == "on")
    saying = asyncio.create_task(device.say())
    await device.until(lambda: robot.speaker.frames_played > 15)
    await device.select("scene_mode", "silent")
    received, stopped_at = robot.speaker.frames_received, time.monotonic()
    assert received - robot.speaker.frames_played <= 10  # 600 ms of queue

    assert await saying == "silenced"
    while time.monotonic() < stopped_at + 1.5:
        assert not robot.microphone_open
        await asyncio.sleep(0.01)
    assert robot.speaker.frames_received <= received + 1
    assert robot.state is State.IDLE


async def test_the_ring_follows_both_modes(mcp):
    await mcp.call("leds", "turn_on", rgb_color=[0, 0, 255], brightness=255)
    for scene_mode, led_mode, lit in [
        ("voice", "auto", True),
        ("silent", "auto", False),
        ("silent", "on", True),
        ("voice", "off", False),
        ("auto", "auto", True),
    ]:
        await mcp.select("scene_mode", scene_mode)
        await mcp.select("led_mode", led_mode)
        await mcp.until(lambda lit=lit: (set(mcp.robot.leds) != DARK) == lit)
        assert mcp.state("leds") == "on"


async def test_an_ornament_does_not_blink(mcp):
    await mcp.select("scene_mode", "off")
    await mcp.until(lambda: not mcp.robot.blinking)
    await mcp.select("scene_mode", "silent")
    await mcp.until(lambda: mcp.robot.blinking)


@pytest.mark.parametrize(
    "forbid",
    [("scene_mode", "select_option", {"option": "silent"}), ("privacy", "turn_on", {})],
)
async def test_no_action_opens_a_forbidden_microphone(home, mcp, forbid):
    key, action, data = forbid
    home.voice.seconds = 3
    asking = asyncio.create_task(
        mcp.call("satellite", "start_conversation", start_message="Tea?")
    )
    await mcp.until(lambda: mcp.robot.speaker.playing)
    await mcp.call(key, action, **data)
    with pytest.raises(HomeAssistantError, match="could not ask"):
        await asking
    with pytest.raises(ServiceValidationError, match="microphone stays shut"):
        await mcp.call("satellite", "start_conversation", start_message="Tea?")
    assert "listen" not in {each["type"] for each in mcp.robot.messages}


async def test_privacy_closes_an_open_microphone_and_shows_red(home, device):
    await device.wake()
    hearing = asyncio.create_task(device.robot.hear(REQUEST * 2))
    await device.until(lambda: len(home.ears.received) > 60_000)
    await device.call("privacy", "turn_on")
    await device.until(lambda: not device.robot.microphone_open, timeout=2)
    await hearing

    assert (home.ears.finished, home.agent.requests) == (0, [])
    await device.until(
        lambda: device.robot.leds[5][0] > 0 and device.robot.leds[5][1:] == (0, 0)
    )


async def test_privacy_survives_a_restart_and_hears_nothing(home, device):
    await device.call("privacy", "turn_on")
    await device.reload()
    robot = device.robot
    if robot.firmware is Firmware.MCP:
        await device.until(lambda: device.state("connected") == "on")
    robot.tap_screen()
    await asyncio.gather(robot.hear(REQUEST), device.until_hung_up())

    assert device.state("privacy") == "on"
    assert home.ears.received == b""
    await device.call("privacy", "turn_off")
    await device.ask()
    await device.until(lambda: home.agent.requests)


async def test_privacy_is_out_of_a_models_reach(home, mcp):
    for key in ("privacy", "scene_mode", "led_mode"):
        assert not async_should_expose(home.hass, "conversation", mcp.entities[key])


async def test_the_modes_are_on_disk_before_the_action_returns(mcp, hass_storage):
    await mcp.select("scene_mode", "silent")
    assert (
        hass_storage["stackchan.aabbcc000001.settings"]["data"]["scene_mode"]
        == "silent"
    )


@pytest.mark.parametrize("damage", [{}, {"scene_mode": "party"}])
async def test_with_its_settings_lost_it_is_silent_dark_and_private(
    home, mcp, hass_storage, damage
):
    entries = home.hass.config_entries
    await entries.async_unload(mcp.entry.entry_id)
    hass_storage["stackchan.aabbcc000001.settings"]["data"] = damage
    await entries.async_setup(mcp.entry.entry_id)
    await mcp.until(lambda: mcp.state("connected") == "on")
    await mcp.call("leds", "turn_on")

    assert (mcp.state("scene_mode"), mcp.state("privacy")) == ("unknown", "on")
    assert await mcp.say() == "silenced"
    await mcp.until(lambda: mcp.robot.caption)
    assert set(mcp.robot.leds) == DARK


async def test_settings_from_a_newer_version_are_not_overwritten(
    home, mcp, hass_storage
):
    entries = home.hass.config_entries
    await entries.async_unload(mcp.entry.entry_id)
    stored = hass_storage["stackchan.aabbcc000001.settings"]
    stored["version"] = 2
    assert not await entries.async_setup(mcp.entry.entry_id)
    assert "Update the integration" in mcp.entry.reason
    assert hass_storage["stackchan.aabbcc000001.settings"]["version"] == 2
