"""From the end of a spoken home command to the first audible sample of the reply."""

import argparse

from demo.home_assistant import LAMP
from simulator import Firmware
from tests.e2e.home import (
    at_rest,
    paired_robot,
    talking_home,
    voice,
)

from .common import p50_p95_ms, run
from .spoken import choose_voice, time_turn

# What is said, the lamp's state before and after, and words of the right reply.
COMMANDS = [
    ("Turn on the desk lamp.", "off", "on", "turned on"),
    ("Is the desk lamp on?", "on", "on", "yes"),
    ("Switch the desk lamp off.", "on", "off", "turned off"),
    ("What time is it?", "off", "off", ":"),
    ("Could you turn the desk lamp on, please?", "off", "on", "turned on"),
    ("Which lights are on?", "on", "on", "desk lamp"),
]


async def time_command(api, robot, device, command, speech):
    """Return the delay of a right answer, or None, and print the outcome."""
    text, before, after, expected = command
    await api.call(f"light.turn_{before}", entity_id=LAMP)
    delay = (await time_turn(robot, speech)).seconds
    reply = (await api.state(device.entities["reply"]))["attributes"].get("text", "")
    right = (await api.state(LAMP))["state"] == after and expected in reply.lower()
    print(f"{delay * 1000:6.0f} ms  {text:42} {'' if right else 'WRONG: '}{reply}")
    await at_rest(robot)
    return delay if right else None


async def benchmark(folder, rounds):
    delays = []
    async with (
        talking_home(folder) as (hass, brain),
        paired_robot(hass.api, Firmware.MCP, 1) as (robot, device),
    ):
        api = hass.api
        await choose_voice(api, device, "assist")
        for command in COMMANDS * rounds:
            # A reply that Home Assistant has cached would hide the cost of synthesis.
            await api.call("tts.clear_cache")
            speech = await voice(brain, command[0])
            if delay := await time_command(api, robot, device, command, speech):
                delays.append(delay)

    turns = len(COMMANDS) * rounds
    print(f"{len(delays)} of {turns} turns were answered rightly")
    if delays:
        print("over those: p50 {:.0f} ms, p95 {:.0f} ms".format(*p50_p95_ms(delays)))
    return len(delays) == turns


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rounds", type=int, default=3, help="times to say each command"
    )
    run(benchmark, parser.parse_args().rounds)
