"""Jobs on the ring and the face, by action and through the example hook."""

import asyncio
import json
import os
import sys
from pathlib import Path

import pytest
from homeassistant.exceptions import ServiceValidationError
from homeassistant.setup import async_setup_component

EXAMPLE = Path(__file__).parents[2] / "examples" / "claude-code"
DARK = [(0, 0, 0)] * 12


async def report(device, state, job="a", **data):
    await device.act("task_status", state=state, job=job, **data)
    await asyncio.sleep(1)
    return device.state("tasks"), device.robot.face


async def test_several_jobs_share_the_ring_and_expire(clock, mcp):
    robot = mcp.robot
    assert await report(mcp, "working") == ("working", "idle")
    working = max(robot.leds)
    assert await report(mcp, "waiting", "b", expires_in=60) == ("waiting", "surprised")
    await asyncio.sleep(10)
    assert max(robot.leds) not in {working, DARK[0]}
    await asyncio.sleep(60)
    assert (mcp.state("tasks"), max(robot.leds)) == ("working", working)

    assert await report(mcp, "error") == ("working", "sad")
    await mcp.until(lambda: robot.leds[0][0] > 150 and robot.leds[0][1] == 0, 1)
    assert await report(mcp, "done", message="Sorry!") == ("idle", "embarrassed")
    await mcp.until(lambda: robot.leds == DARK, 15)

    await report(mcp, "working")
    await asyncio.sleep(30 * 60 + 1)
    assert (mcp.state("tasks"), robot.leds) == ("idle", DARK)


async def test_the_word_list_is_the_users_and_the_mode_is_obeyed(clock, mcp):
    await mcp.configure("looks", closing_words="surprised = c++, fertig")
    assert await report(mcp, "done", message="It failed in C++") == (
        "idle",
        "surprised",
    )
    await asyncio.sleep(10)
    await mcp.select("scene_mode", "off")
    await mcp.select("led_mode", "on")
    assert await report(mcp, "error") == ("working", "idle")
    assert mcp.robot.leds == DARK
    with pytest.raises(ServiceValidationError, match="working, waiting"):
        await report(mcp, "busy")


async def test_the_hook_reports_each_event_that_its_settings_list(
    home, mcp, hass_access_token
):
    assert await async_setup_component(home.hass, "api", {})
    environment = os.environ | {
        "STACKCHAN_HA_URL": f"{home.url}/",
        "STACKCHAN_HA_TOKEN": hass_access_token,
        "STACKCHAN_ENTITY": mcp.entities["face"],
    }
    states = []
    for name in json.loads((EXAMPLE / "settings.json").read_bytes())["hooks"]:
        event = {"session_id": "1", "hook_event_name": name}
        event["last_assistant_message"] = "抱歉" if name == "Stop" else None
        hook = await asyncio.create_subprocess_exec(
            *(sys.executable, EXAMPLE / "stackchan_hook.py"),
            env=environment,
            stdin=asyncio.subprocess.PIPE,
        )
        await hook.communicate(json.dumps(event).encode())
        assert hook.returncode == 0
        states.append(mcp.state("tasks"))
    assert states == ["working", "working", "working", "waiting", "idle", "idle"]
    await mcp.until(lambda: {"face": "embarrassed"} in mcp.calls("set_avatar"))
