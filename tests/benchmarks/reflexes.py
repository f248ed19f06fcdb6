"""How soon a touch is answered, how true the lips are, and what breathing costs."""

import argparse
import asyncio
import random
import time
import wave

import numpy as np
import psutil

from simulator import Firmware, State
from tests.e2e.evidence import recorded_states
from tests.e2e.home import at_rest, bare_home_assistant, finished_speaking, paired_robot
from tests.stand_ins import lips

from .common import make_music, p50_p95_ms, play, run

TOUCH_P95_MS, MOUTH_MS, CORE_PERCENT = 20, 80, 1
FACE = "self.display.set_avatar"


async def time_touches(robot, samples):
    seconds = []
    for _ in range(samples):
        # The firmware drops a touch within 800 ms of the last.
        await asyncio.sleep(random.uniform(0.82, 0.88))
        robot.tool_calls.clear()
        touched_at = time.monotonic()
        robot.end_pat(random.choice((450, 1200)))
        await robot.until(lambda: any(call.name == FACE for call in robot.tool_calls))
        first = next(call for call in robot.tool_calls if call.name == FACE)
        seconds.append(first.at - touched_at)
    p50, p95 = p50_p95_ms(seconds)
    print(f"touch while {robot.state}: p50 {p50:.1f} ms, p95 {p95:.1f} ms")
    return p95 < TOUCH_P95_MS


async def time_lips(hass, robot, device, count):
    with wave.open(str(hass.media / "syllables.wav"), "wb") as file:
        file.setparams((1, 2, lips.RATE, 0, "NONE", ""))
        file.writeframes(lips.syllables(count, seed=None))
    reader = lips.LipReader(robot)
    await play(
        hass.api, robot, device, "media-source://media_source/local/syllables.wav"
    )
    await finished_speaking(robot)
    errors = np.array(reader.errors()) * 1000
    print(
        f"mouth, {len(errors)} changes: median {np.median(errors):+.0f} ms,"
        f" from {errors.min():+.0f} to {errors.max():+.0f} ms"
    )
    return np.abs(errors).max() < MOUTH_MS


async def core_percent(hass, seconds):
    process = psutil.Process(hass.process.pid)
    process.cpu_percent()
    await asyncio.sleep(seconds)
    return process.cpu_percent()


async def benchmark(folder, samples, seconds):
    async with (
        bare_home_assistant(folder) as hass,
        paired_robot(hass.api, Firmware.MCP, 1) as (robot, device),
    ):
        met = [await time_touches(robot, samples)]
        await play(hass.api, robot, device, await make_music(hass, samples + 10))
        met.append(await time_touches(robot, samples) and robot.state is State.SPEAKING)
        speaker = device.entities["speaker"]
        await hass.api.call("media_player.media_stop", entity_id=speaker)
        await at_rest(robot)
        met.append(await time_lips(hass, robot, device, samples))

        robot.tool_calls.clear()
        rows = len(recorded_states(hass))
        percent = await core_percent(hass, seconds)
        rows = len(recorded_states(hass)) - rows
        moves = sum("head" in call.name for call in robot.tool_calls)
        print(
            f"breathing for {seconds} s: {moves} moves, all of Home Assistant at"
            f" {percent:.2f} % of a core, {rows} recorder rows"
        )
    return all(met) and moves and percent < CORE_PERCENT


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=40, help="touches and syllables")
    parser.add_argument("--seconds", type=int, default=60, help="of breathing")
    options = parser.parse_args()
    run(benchmark, options.samples, options.seconds)
