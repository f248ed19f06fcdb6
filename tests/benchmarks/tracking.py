"""Face tracking in the virtual room, through a real Home Assistant and brain."""

import argparse
import asyncio
import json
import math
import os
import random
import sys
import time
from pathlib import Path

import psutil

from simulator import Firmware, Person
from simulator.hardware.camera import HEIGHT, WIDTH
from simulator.hardware.scene import FOCAL_PIXELS
from tests.e2e.home import PATIENCE_SECONDS, paired_robot, talking_home
from tests.stand_ins.process import run_stand_ins

from .common import run

MAX_CORE_PERCENT = 5
ACTIVE_DEAD_ZONE = 5
FIDGET_SECONDS = 15


def calls(robot, tool):
    return [call for call in robot.tool_calls if call.name.endswith(tool)]


async def next_photos(robot, count):
    """Return just after so many more photos have been exposed."""
    wanted = len(calls(robot, "take_photo")) + count
    await robot.until(
        lambda: len(calls(robot, "take_photo")) >= wanted, PATIENCE_SECONDS
    )


def move_within_view(robot, person, rng):
    side = -math.copysign(1, person.bearing)
    person.bearing = robot.yaw + side * rng.uniform(18, 28)
    person.elevation = min(max(robot.pitch + rng.uniform(-12, 12), 15), 45)


async def degrees_off(brain, robot):
    """Return how far the face's box is from the middle of what the camera faces."""
    view = robot.scene.photograph(robot.yaw, robot.pitch)
    (face,) = json.loads(await brain.request("POST", "/vision/faces", data=view))[
        "faces"
    ]
    x, y, width, height = face["box"]
    pixels = math.hypot(x + (width - WIDTH) / 2, y + (height - HEIGHT) / 2)
    return math.degrees(math.atan2(pixels, FOCAL_PIXELS))


async def centre(brain, robot, person, rng):
    """Move the person. Return the error two photos after first sight, and any swing."""
    await next_photos(robot, 1)
    move_within_view(robot, person, rng)
    way = math.copysign(1, person.bearing - robot.yaw)
    await next_photos(robot, 3)
    error = await degrees_off(brain, robot)
    mark = len(calls(robot, "set_head_angles"))
    await next_photos(robot, 1)
    later = calls(robot, "set_head_angles")[mark:]
    # Breathing is slower than any turn.
    turned_again = any(call.arguments["speed_dps"] > 15 for call in later)
    overshot = way * (robot.yaw - person.bearing) > ACTIVE_DEAD_ZONE
    return error, turned_again or overshot


async def core_percent(processes, work):
    def used():
        return [sum(each.cpu_times()[:2]) for each in processes]

    before, began = used(), time.monotonic()
    await work
    seconds = time.monotonic() - began
    return [100 * (b - a) / seconds for a, b in zip(before, used(), strict=True)]


async def fidget(robot, person, rng, seconds):
    for _ in range(max(1, seconds // FIDGET_SECONDS)):
        move_within_view(robot, person, rng)
        await asyncio.sleep(FIDGET_SECONDS)


async def benchmark(folder, data, trials, seconds):
    rng = random.Random(0)
    faces = sorted((data / "faces").glob("*_smiling.jpg"))
    member = rng.choice(faces)
    person = Person(picture=member.read_bytes(), width=0.45, bearing=-30)
    with run_stand_ins() as services:
        (config := folder / "brain.toml").write_text(services.config("stt", "tts"))
        async with (
            talking_home(folder, config) as (hass, brain),
            paired_robot(hass.api, Firmware.MCP, 1) as (robot, device),
        ):

            async def call(action, key, **fields):
                await hass.api.call(action, entity_id=device.entities[key], **fields)

            neutral = member.with_name(member.name.replace("smiling", "neutral"))
            processes = [psutil.Process(each.process.pid) for each in (hass, brain)]
            robot.scene.people, robot.scene.mirrored = [person], True
            await call("switch.turn_on", "sight")
            await call("select.select_option", "tracking", option="active")
            await hass.api.wait_for_state(
                device.entities["sight_status"], "nobody_enrolled"
            )
            began = time.monotonic()
            await call("button.press", "calibrate")
            print(f"calibration, mirrored  {time.monotonic() - began:.1f} s")
            await brain.request("POST", "/vision/people/A", data=neutral.read_bytes())

            results = []
            for trial in range(trials):
                robot.scene.photo_delay = trial % 2
                results.append(await centre(brain, robot, person, rng))
            errors, swings = zip(*results, strict=True)
            print(f"two photos after first sight, at most {max(errors):.1f}° off")
            print(f"trials that swung      {sum(swings)} of {trials}")

            robot.scene.photo_delay = 0
            await call("select.select_option", "tracking", option="lazy")
            robot.tool_calls.clear()
            lazy = await core_percent(processes, fidget(robot, person, rng, seconds))
            photos = len(calls(robot, "take_photo"))
            presence = await hass.api.state(device.entities["presence"])
            named = presence["attributes"]["people"] == ["A"]
            print(f"lazy, {photos} photos, member named: {named}")
            print("% of a core            HA {:.2f} + brain {:.2f}".format(*lazy))
            await call("switch.turn_off", "sight")
            off = await core_percent(processes, asyncio.sleep(FIDGET_SECONDS))
            print("with sight off         HA {:.2f} + brain {:.2f}".format(*off))
            print(f"faults                 {', '.join(robot.faults) or 'none'}")
    return (
        max(errors) <= ACTIVE_DEAD_ZONE
        and sum(lazy) < MAX_CORE_PERCENT
        and named
        and not (any(swings) or robot.faults)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=4, help="moves to centre on")
    parser.add_argument("--seconds", type=int, default=60, help="of lazy tracking")
    options = parser.parse_args()
    if not (data := os.environ.get("STACKCHAN_EVAL_DATA")):
        print("Skipped: STACKCHAN_EVAL_DATA is not set")
        sys.exit()
    os.environ.setdefault("STACKCHAN_MODELS", str(Path(data, "models")))
    os.environ.setdefault("STACKCHAN_FACE_DOWNLOADS", "0")
    run(benchmark, Path(data), options.trials, options.seconds)
