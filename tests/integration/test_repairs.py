"""Each fault that owners meet opens an issue, which closes when the fault is gone."""

import asyncio

import pytest
from homeassistant.components import assist_pipeline
from homeassistant.helpers import issue_registry as ir

from custom_components.stackchan.const import DOMAIN
from demo.ports import free_port
from simulator import Firmware

pytestmark = pytest.mark.usefixtures("clock")


def issues(home):
    return {
        issue.translation_key: issue.translation_placeholders
        for (domain, _), issue in ir.async_get(home.hass).issues.items()
        if domain == DOMAIN
    }


async def test_a_pipeline_that_cannot_hear(home, mcp):
    hass = home.hass
    for engine, expected in ((None, {"no_stt"}), (home.ears.entity_id, set())):
        await assist_pipeline.async_update_pipeline(
            hass,
            assist_pipeline.async_get_pipeline(hass),
            stt_engine=engine,
            stt_language=engine and "en",
        )
        await asyncio.sleep(20)
        assert issues(home).keys() == expected


async def test_a_pipeline_that_cannot_speak(home, mcp):
    await home.voice.async_remove()
    await asyncio.sleep(20)
    assert issues(home)["no_tts"]["pipeline"] == "Home Assistant"
    assert await home.hass.config_entries.async_unload(mcp.entry.entry_id)
    assert issues(home) == {}


async def test_a_robot_that_keeps_restarting(home, mcp):
    await asyncio.sleep(600)
    for boots in range(5):
        assert issues(home) == {}, boots
        await mcp.robot.reboot()
        await asyncio.sleep(30)
    assert issues(home) == {"reboot_loop": {"name": "Stack-chan"}}
    await asyncio.sleep(600)
    assert issues(home) == {}


@pytest.mark.parametrize("firmware", list(Firmware))
async def test_a_robot_that_checks_in_but_cannot_connect(home, firmware):
    ota_url = (await home.addresses())["ota_url"]
    nowhere = f"127.0.0.1:{free_port()}"
    await home.submit(await home.open_menu("network"), address=nowhere, mdns=False)
    robot = await home.new_robot(
        firmware, ota_url=ota_url, timings={"reconnect_max_seconds": 30}
    )
    await asyncio.sleep(610)
    assert nowhere in issues(home)["unreachable"]["url"]

    await home.submit(await home.open_menu("network"), mdns=False)
    robot.nvs["url"] = (await home.addresses())["websocket_url"]
    await robot.reboot()
    await home.show_code(robot)
    assert issues(home) == {}


async def test_a_removed_robot_leaves_no_issue(home, mcp):
    mcp.robot.nvs["url"] = f"ws://127.0.0.1:{free_port()}/"
    await mcp.robot.reboot()
    await asyncio.sleep(130)
    assert "unreachable" in issues(home)
    await home.hass.config_entries.async_remove(mcp.entry.entry_id)
    assert issues(home) == {}


async def test_a_factory_robot_that_nobody_talks_to_is_no_fault(home, factory):
    await factory.robot.reboot()
    await asyncio.sleep(3600)
    assert issues(home) == {}
