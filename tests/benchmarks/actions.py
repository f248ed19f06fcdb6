"""From an action call to its command's arrival at the robot."""

import argparse
import asyncio
import random
import time
from contextlib import AsyncExitStack
from itertools import product

from simulator import Firmware, State
from tests.e2e.home import at_rest, bare_home_assistant, paired_robot

from .common import make_music, p50_p95_ms, play, run

TARGET_P95_MS = 20
HEAD = "self.robot.set_head_angles"
# Longer than the `ack` gesture and the head's return.
GESTURE_SECONDS = 0.7


# Each gives an action that changes the robot, its data, and a test for the command.
def look(robot, device):
    yaw = -20 if robot.yaw > 0 else 20
    data = {"device_id": device.id, "yaw": yaw}
    return (
        "stackchan.look",
        data,
        lambda call: call.name == HEAD and call.arguments["yaw"] == yaw,
    )


def gesture(robot, device):
    data = {"device_id": device.id, "gesture": "ack"}
    return "stackchan.gesture", data, lambda call: call.name == HEAD


def face(robot, device):
    option = "sad" if robot.face == "happy" else "happy"
    data = {"entity_id": device.entities["face"], "option": option}
    return (
        "select.select_option",
        data,
        lambda call: call.arguments.get("face") == option,
    )


def light(robot, device):
    colour = [0, 255, 0] if robot.leds[0][0] else [255, 0, 0]
    data = {"entity_id": device.entities["leds"], "rgb_color": colour}
    return "light.turn_on", data, lambda call: call.name.startswith("self.led.")


async def time_action(send, action, robot, device):
    name, data, is_command = action(robot, device)
    robot.tool_calls.clear()
    sent_at = time.monotonic()
    await send(name, **data)
    await robot.until(lambda: any(map(is_command, robot.tool_calls)))
    seconds = next(filter(is_command, robot.tool_calls)).at - sent_at
    if action is gesture:
        await asyncio.sleep(sent_at + GESTURE_SECONDS - time.monotonic())
    if action is look:
        await robot.until(lambda: robot.yaw == data["yaw"])
    # Falling in step with the 60 ms audio frames would hide their cost, or inflate it.
    await asyncio.sleep(random.uniform(0.02, 0.08))
    return seconds


async def measure(api, robots, doing, samples):
    """Print one row for each action and transport, and return the worst p95."""
    worst = 0
    async with api.commands() as commands:

        async def over_websocket(action, **data):
            domain, service = action.split(".")
            await commands.send(
                "call_service", domain=domain, service=service, service_data=data
            )

        transports = {"WebSocket": over_websocket, "REST": api.call}
        for action, transport in product((look, gesture, face, light), transports):
            seconds = [
                await time_action(
                    transports[transport], action, *robots[i % len(robots)]
                )
                for i in range(samples)
            ]
            assert all(robot.state is doing for robot, _ in robots)
            p50, p95 = p50_p95_ms(seconds)
            worst = max(worst, p95)
            print(
                f"{len(robots):6}  {doing:9} {action.__name__:8} {transport:10}"
                f"{p50:7.1f}{p95:7.1f}{'  MISSED' if p95 >= TARGET_P95_MS else ''}"
            )
    return worst


async def benchmark(folder, fleet_sizes, samples):
    worst = 0
    robots = []
    async with bare_home_assistant(folder) as hass, AsyncExitStack() as stack:
        api = hass.api
        music = await make_music(hass, seconds=30 + 5 * samples)
        print(f"robots  doing     action   transport     p50    p95  (ms, n={samples})")
        for size in sorted(fleet_sizes):
            while len(robots) < size:
                robot = paired_robot(api, Firmware.MCP, len(robots) + 1)
                robots.append(await stack.enter_async_context(robot))
            worst = max(worst, await measure(api, robots, State.IDLE, samples))
            for robot, device in robots:
                await play(api, robot, device, music)
            worst = max(worst, await measure(api, robots, State.SPEAKING, samples))
            for robot, device in robots:
                await api.call(
                    "media_player.media_stop", entity_id=device.entities["speaker"]
                )
                await at_rest(robot)
    print(f"worst p95: {worst:.1f} ms; the target is under {TARGET_P95_MS} ms")
    return worst < TARGET_P95_MS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--robots", type=int, nargs="+", default=[1, 10], help="fleet sizes"
    )
    parser.add_argument("--samples", type=int, default=40, help="calls for each row")
    options = parser.parse_args()
    run(benchmark, options.robots, options.samples)
