"""Each entity, and what the robot does about it."""

import asyncio

import pytest
from homeassistant.exceptions import ServiceValidationError
from pytest_homeassistant_custom_component.common import (
    async_capture_events,
)

from custom_components.stackchan import upkeep
from custom_components.stackchan.diagnostics import async_get_config_entry_diagnostics
from simulator import Firmware

pytestmark = pytest.mark.usefixtures("clock")

EVERY_ROBOT_HAS = {
    *(
        "battery",
        "brightness",
        "charging",
        "connected",
        "face",
        "head_pitch",
        "head_yaw",
    ),
    *("latency", "mode_decision", "voice", "voice_interruption"),
    *("led_mode", "leds", "pipeline", "presence", "privacy", "reply", "satellite"),
    *("scene_mode", "speaker", "speech", "vad_sensitivity", "waiting", "wifi_signal"),
}


async def test_a_robot_gets_only_the_entities_that_it_can_serve(mcp, factory):
    assert set(mcp.entities) >= EVERY_ROBOT_HAS | {"touch"}
    assert set(factory.entities) >= EVERY_ROBOT_HAS
    assert "touch" not in factory.entities
    assert mcp.entities["face"] == "select.stack_chan_face"
    assert "chase" in mcp.attributes("leds")["effect_list"]
    assert "chase" not in factory.attributes("leds")["effect_list"]


async def test_pairing_does_not_move_the_head(home):
    robot = await home.new_robot()
    await home.submit(await home.show_code(robot), code=robot.pairing_code)
    await robot.until(lambda: robot.avatar_set and robot.blinking)
    assert not [call for call in robot.tool_calls if "head" in call.name]


async def set_everything(device):
    await device.select("face", "sad")
    await device.call("leds", "turn_on", rgb_color=[255, 0, 0], brightness=255)
    await device.call("head_yaw", "set_value", value=-30)
    await device.call("head_pitch", "set_value", value=60)
    await device.call("brightness", "set_value", value=40)
    await device.call("speaker", "volume_set", volume_level=0.25)


def shows_everything(robot):
    red, green, blue = robot.leds[7]
    looks = (
        robot.face,
        robot.yaw,
        robot.pitch,
        robot.brightness,
        robot.volume,
        green,
        blue,
    )
    return looks == ("sad", -30, 60, 40, 25, 0, 0) and red >= 168


async def test_settings_reach_the_robot_and_come_back_after_a_reboot(mcp):
    await set_everything(mcp)
    await mcp.until(lambda: shows_everything(mcp.robot))
    await mcp.robot.reboot()
    await mcp.until(
        lambda: (
            shows_everything(mcp.robot) and mcp.robot.avatar_set and mcp.robot.blinking
        )
    )
    assert mcp.robot.power_save == "none"
    assert (len(mcp.calls("set_volume")), len(mcp.calls("set_brightness"))) == (1, 1)


async def test_a_factory_robot_gets_its_settings_at_the_next_conversation(factory):
    assert "unavailable" not in {factory.state(key) for key in factory.entities}
    await set_everything(factory)
    await factory.reload()
    assert (factory.state("brightness"), factory.state("face")) == ("40", "sad")
    assert factory.attributes("speaker")["volume_level"] == 0.25
    await factory.wake()
    await factory.until(lambda: shows_everything(factory.robot))


async def test_a_pose_that_happens_to_be_the_usual_one_is_sent_too(factory):
    await factory.act("look", yaw=0, pitch=20)
    await factory.wake()
    await factory.until(lambda: factory.calls("set_head_angles"))


async def test_what_the_firmware_overwrites_is_put_back(mcp):
    await set_everything(mcp)
    await mcp.until(lambda: shows_everything(mcp.robot))
    mcp.robot.end_pat(900)
    await mcp.until(lambda: mcp.robot.face == "embarrassed")
    await mcp.until(lambda: shows_everything(mcp.robot), timeout=15)
    mcp.robot.tap_screen()
    await mcp.until(lambda: mcp.robot.microphone_open)
    await mcp.until(lambda: shows_everything(mcp.robot))


@pytest.mark.parametrize("effect", ["breathe", "blink", "rainbow", "chase"])
async def test_effects_animate_until_the_light_is_turned_off(mcp, effect):
    await mcp.call("leds", "turn_on", effect=effect, brightness=255)
    seen = set()
    await mcp.until(
        lambda: (
            seen.add(tuple(mcp.robot.leds))
            or (len(seen) >= 2 and len(mcp.robot.tool_calls) > 2)
        )
    )
    await mcp.call("leds", "turn_off")
    await mcp.until(lambda: set(mcp.robot.leds) == {(0, 0, 0)})
    await asyncio.sleep(0.2)
    mcp.robot.tool_calls.clear()
    await asyncio.sleep(0.6)
    assert mcp.robot.tool_calls == []


async def test_the_dimmest_light_still_shows_and_a_wrong_effect_is_named(mcp):
    await mcp.call("leds", "turn_on", brightness=1)
    await mcp.until(lambda: min(mcp.robot.leds[0]) > 0)
    with pytest.raises(ServiceValidationError, match="one of: off, breathe"):
        await mcp.call("leds", "turn_on", effect="disco")


async def test_a_slow_robot_gets_the_latest_state_and_no_backlog(mcp):
    mcp.robot.tool_delays["self.robot.set_head_angles"] = 0.5
    for yaw in range(1, 31):
        await mcp.call("head_yaw", "set_value", value=yaw)
        await asyncio.sleep(0)
    await mcp.until(lambda: mcp.robot.yaw == 30)
    assert len(mcp.calls("set_head_angles")) <= 5


async def test_polling_writes_a_state_only_when_a_reading_changes(home, monkeypatch):
    monkeypatch.setattr(upkeep, "POLL_SECONDS", 0.05)
    device = await home.pair()
    await device.until(lambda: device.state("wifi_signal") == "strong")
    changes = async_capture_events(home.hass, "state_changed")
    await device.until(lambda: len(device.calls("get_device_status")) > 5)
    device.robot.battery_level = 12
    await device.until(lambda: changes)
    assert [
        (each.data["entity_id"], each.data["new_state"].state) for each in changes
    ] == [(device.entities["battery"], "12")]


async def test_when_a_robot_goes_away_only_its_hardware_is_unavailable(mcp):
    await mcp.robot.power_off()
    await mcp.until(lambda: mcp.state("connected") == "off")
    assert {key for key in mcp.entities if mcp.state(key) == "unavailable"} == {
        *(
            "battery",
            "brightness",
            "charging",
            "face",
            "head_pitch",
            "head_yaw",
            "leds",
            "wifi_signal",
        )
    }


async def test_diagnostics_hold_no_secret_and_no_words(home, factory):
    await factory.say("The key is under the mat.")
    diagnostics = await async_get_config_entry_diagnostics(home.hass, factory.entry)

    assert diagnostics["profile"]["firmware"] == Firmware.FACTORY
    assert diagnostics["state"]["waiting"] == 1
    nvs = factory.robot.nvs
    secrets = (
        "under the mat",
        nvs["token"],
        nvs["ota_url"][-32:],
        factory.entry.data["token_hash"],
    )
    assert not [secret for secret in secrets if secret in str(diagnostics)]
