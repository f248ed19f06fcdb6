"""Pairing, pairing again and removal, through the config flow."""

import asyncio

import pytest
from homeassistant.data_entry_flow import FlowResultType

from custom_components.stackchan.const import DOMAIN
from custom_components.stackchan.hub import pairing
from simulator import Firmware, State

from .stand_ins import REQUEST, samples_of

pytestmark = pytest.mark.usefixtures("clock")


def wrong(code):
    return f"{(int(code) + 1) % 10**6:06}"


@pytest.mark.parametrize("firmware", list(Firmware))
async def test_the_first_robot_pairs_in_one_form(home, firmware):
    form = await home.open_menu("robot")
    assert (await home.submit(form, code="123456"))["errors"] == {
        "base": "no_robot_waiting"
    }
    robot = await home.new_robot(firmware)
    await home.show_code(robot)
    code = robot.pairing_code
    assert (await home.submit(form, code=wrong(code)))["errors"] == {
        "base": "wrong_code"
    }

    wide = code.translate(str.maketrans("0123456789", "０１２３４５６７８９"))
    result = await home.submit(form, code=f" {wide[:3]} {code[3:]} ")
    assert (result["type"], result["title"]) == (
        FlowResultType.CREATE_ENTRY,
        "Stack-chan",
    )
    assert home.discovered() == []
    assert robot.nvs["token"]
    assert robot.nvs["token"] not in str(result["data"])


async def test_an_unpaired_robot_is_sent_nothing_but_its_code(home):
    robot = await home.new_robot()
    flow = await home.show_code(robot)
    robot.tap_screen()
    robot.end_pat(500)
    await robot.hear(bytes(16000))

    assert flow["step_id"] == "pair"
    assert [each["type"] for each in robot.messages] == ["hello", "alert"]
    assert (robot.tool_calls, home.ears.received) == ([], b"")


async def test_what_was_said_before_pairing_is_no_request(home):
    robot = await home.new_robot(Firmware.FACTORY)
    flow = await home.show_code(robot)
    await robot.hear(REQUEST)
    await asyncio.sleep(0.2)
    await home.submit(flow, code=robot.pairing_code)
    await robot.until(lambda: len(home.ears.received) > 60_000)
    assert abs(samples_of(home.ears.received)).max() < 500


async def test_the_code_outlives_the_connection_and_stays_the_same(home):
    robot = await home.new_robot(Firmware.FACTORY)
    flow = await home.show_code(robot)
    code = robot.pairing_code
    for _ in range(2):
        robot.tap_screen()
        await robot.until(lambda: robot.state is State.IDLE)
        robot.tap_screen()
        await robot.until(lambda: code in robot.caption)
    robot.tap_screen()
    await robot.until(lambda: not robot.connected)
    assert (await home.submit(flow, code=code))["type"] is FlowResultType.CREATE_ENTRY


async def test_a_code_expires_and_a_factory_robot_is_hung_up_on(home, monkeypatch):
    monkeypatch.setattr(pairing, "FACTORY_DISPLAY_SECONDS", 0.5)
    monkeypatch.setattr(pairing, "CODE_LIFETIME_SECONDS", 0.5)
    robot = await home.new_robot(Firmware.FACTORY)
    await home.show_code(robot)
    await robot.until(lambda: not robot.connected and not home.discovered())


async def test_three_wrong_codes_end_the_attempt(home):
    robot = await home.new_robot()
    flow = await home.show_code(robot)
    code = robot.pairing_code
    for guess in (wrong(code), "ñ"):
        assert (await home.submit(flow, code=guess))["errors"] == {"base": "wrong_code"}
    assert (await home.submit(flow, code=""))["reason"] == "attempt_ended"

    await robot.until(lambda: robot.pairing_code != code)
    flow = await home.show_code(robot)
    assert (await home.submit(flow, code=code))["errors"] == {"base": "wrong_code"}
    assert (await home.submit(flow, code=robot.pairing_code))[
        "type"
    ] is FlowResultType.CREATE_ENTRY


async def test_an_mcp_robot_must_be_there_to_get_its_token(home):
    robot = await home.new_robot()
    flow = await home.show_code(robot)
    await robot.power_off()
    assert (await home.submit(flow, code=robot.pairing_code))["errors"] == {
        "base": "robot_away"
    }
    robot.sounds.clear()
    await robot.power_on()
    await robot.until(lambda: robot.sounds)
    assert (await home.submit(flow, code=robot.pairing_code))[
        "type"
    ] is FlowResultType.CREATE_ENTRY


async def test_a_robot_with_the_same_mac_cannot_ride_on_anothers_code(home):
    real = await home.new_robot(Firmware.FACTORY)
    flow = await home.show_code(real)
    rival = await home.new_robot(Firmware.FACTORY, mac=real.mac)
    await home.show_code(rival)
    await home.submit(flow, code=real.pairing_code)

    await rival.until(lambda: rival.state is State.IDLE)
    rival.tap_screen()
    await rival.until(lambda: rival.last_refusal == 401)
    assert real.connected


async def test_the_ota_reply_never_repeats_an_active_token(home, factory):
    token = factory.robot.nvs["token"]
    copy = await home.new_robot(Firmware.FACTORY, mac=factory.robot.mac)
    assert (copy.nvs["token"], copy.nvs["url"]) == ("", factory.robot.nvs["url"])

    await factory.robot.reboot()
    await factory.until(lambda: factory.robot.state is State.IDLE)
    await factory.wake()
    await factory.until(lambda: factory.state("connected") == "on")
    assert factory.robot.nvs["token"] == token


async def test_an_ignored_robot_is_turned_away(home):
    robot = await home.new_robot()
    await home.show_code(robot)
    ignore = {"unique_id": robot.mac, "title": "Neighbour"}
    await home.flows.async_init(DOMAIN, context={"source": "ignore"}, data=ignore)
    robot.drop_connection()
    await robot.until(lambda: robot.last_refusal == 403)
    assert home.discovered() == []


async def test_removal_revokes_the_token_and_deletes_the_files(
    home, device, hass_storage
):
    robot, token, old_code = (
        device.robot,
        device.robot.nvs["token"],
        device.robot.pairing_code,
    )
    await home.hass.config_entries.async_remove(device.entry.entry_id)
    assert not [key for key in hass_storage if key.startswith("stackchan.aabbcc")]

    if robot.firmware is Firmware.FACTORY:
        robot.tap_screen()
        await robot.until(lambda: robot.caption.startswith("Restart me"))
        assert home.discovered() == []
        await robot.reboot()
    flow = await home.show_code(robot)
    await robot.until(lambda: robot.pairing_code != old_code)
    assert (await home.submit(flow, code=robot.pairing_code))[
        "type"
    ] is FlowResultType.CREATE_ENTRY
    assert robot.nvs["token"] != token


async def test_a_robot_that_lost_its_token_is_paired_again_with_its_settings(
    home, device
):
    robot, entities = device.robot, device.entities
    await device.select("scene_mode", "silent")
    await robot.power_off()
    robot.nvs["token"] = ""
    form = await home.submit(await home.reconfigure(device.entry, "pair_again"))
    await robot.power_on()
    if robot.firmware is Firmware.FACTORY:
        await robot.until(lambda: robot.state is State.IDLE)
        robot.tap_screen()
    await robot.until(lambda: "Home Assistant: " in robot.caption and home.discovered())

    assert (await home.submit(form, code=robot.pairing_code))[
        "reason"
    ] == "paired_again"
    await home.hass.async_block_till_done()
    await robot.until(
        lambda: device.state("connected") == "on" and not home.discovered()
    )
    assert (device.entities, device.state("scene_mode")) == (entities, "silent")
    assert "alert" not in robot.sounds


async def test_pairing_again_revokes_the_old_token_at_once(home, mcp):
    robot, token, old_code = mcp.robot, mcp.robot.nvs["token"], mcp.robot.pairing_code
    await home.submit(await home.reconfigure(mcp.entry, "pair_again"))
    await robot.until(lambda: robot.pairing_code != old_code and home.discovered())
    assert mcp.state("connected") == "off"

    assert (await home.submit(home.discovered()[0], code=robot.pairing_code))[
        "reason"
    ] == "paired_again"
    await robot.until(lambda: robot.face == "idle")
    thief = await home.new_robot(mac=robot.mac, token=token, ota_url=None)
    await thief.until(lambda: thief.last_refusal == 401)


async def test_a_flood_of_unpaired_robots_is_bounded_and_harms_no_other(home, mcp):
    home.voice.seconds = 3
    saying = asyncio.create_task(mcp.say())
    flood = [await home.new_robot(ota_url=None) for _ in range(30)]
    while not saying.done():
        assert len(home.discovered()) <= pairing.MAX_ATTEMPTS + 1
        await asyncio.sleep(0.05)
    assert await saying == "spoken"
    assert (mcp.robot.connections, mcp.robot.speaker.frames_dropped) == (1, 0)

    await asyncio.gather(*(robot.power_off() for robot in flood))
    await home.pair(Firmware.FACTORY)
