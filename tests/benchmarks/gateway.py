"""The real gateway between a real Home Assistant and brain, and the virtual robot."""

import argparse
import asyncio
import statistics
import time

from demo.pairing import find_device
from simulator import Firmware, State, VirtualRobot
from tests.e2e.home import (
    PATIENCE_SECONDS,
    finished_speaking,
    start_listening,
    talking_home,
    voice,
    words_played,
)
from tests.integration.gateway_process import Gateway

from .common import make_music, play, run

MAX_STOP_SECONDS = 0.6


async def benchmark(folder, seconds):
    (home := folder / "gateway").mkdir()
    async with talking_home(folder) as (hass, brain):
        form = await hass.api.open_flow("gateway")
        gateway = Gateway(home, form["description_placeholders"]["hook_url"])
        robot = VirtualRobot(
            Firmware.MCP,
            websocket_url=f"ws://127.0.0.1:{gateway.robot_port}/",
            token=gateway.token,
        )
        try:
            await gateway.start()
            async with robot:
                await robot.until(lambda: robot.face == "idle", PATIENCE_SECONDS)
                await hass.api.submit(form, **gateway.form)
                device = await find_device(hass.api, robot.mac)
                await robot.until(lambda: robot.blinking, PATIENCE_SECONDS)
                results = [
                    await answer(hass, brain, robot, device, back_end)
                    for back_end in ("assist", "brain")
                ]
                results.append(await stop(hass, robot, device, seconds))
        finally:
            gateway.kill()
    print(f"faults         {', '.join(robot.faults) or 'none'}")
    return all(results) and not robot.faults


async def choose(hass, device, key, option):
    entity_id = device.entities[key]
    await hass.api.call("select.select_option", entity_id=entity_id, option=option)


async def answer(hass, brain, robot, device, back_end):
    await choose(hass, device, "voice", back_end)
    request = await voice(brain, "What time is it?")
    robot.speaker.clear()
    await start_listening(robot)
    await robot.hear(request)
    robot.tap_screen()
    tapped_at = time.monotonic()
    await robot.until(lambda: robot.speaker.frames_received, PATIENCE_SECONDS)
    delay = time.monotonic() - tapped_at
    await finished_speaking(robot)
    words = await words_played(brain, robot)
    print(f"{back_end:14} {delay:.2f} s from the second tap to a frame: {words!r}")
    return any(character.isdigit() for character in words)


async def stop(hass, robot, device, seconds):
    """Tighten the mode at five points of a piece of music, the last of them late."""
    speaker, music, delays = robot.speaker, await make_music(hass, seconds + 10), []
    for heard_seconds in (1, 1.1, 1.2, 1.3, seconds):
        await choose(hass, device, "scene_mode", "voice")
        speaker.clear()
        await play(hass.api, robot, device, music)
        await robot.until(lambda: speaker.frames_received, PATIENCE_SECONDS)
        began_at = time.monotonic()
        await asyncio.sleep(heard_seconds)
        asked_at, frames = time.monotonic(), speaker.frames_received
        await choose(hass, device, "scene_mode", "silent")
        await robot.until(lambda: robot.state is State.IDLE and not speaker.playing)
        delays.append(time.monotonic() - asked_at)
        await asyncio.sleep(1)
    print(
        f"silent after   {statistics.median(delays):.2f} s, at worst {max(delays):.2f}"
    )
    print(f"frame period   {(asked_at - began_at) / frames * 1000:.1f} ms, for 60")
    print(f"dropped        {speaker.frames_dropped} of {frames}")
    print(f"underruns      {speaker.underruns}")
    return max(delays) <= MAX_STOP_SECONDS and not speaker.frames_dropped


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=25, help="the longest playback")
    run(benchmark, parser.parse_args().seconds)
