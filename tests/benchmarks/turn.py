"""From the end of a spoken home command to the first audible sample of the reply."""

import argparse
import time

import numpy as np

from demo.home_assistant import LAMP
from simulator import Firmware
from simulator.hardware import microphone, speaker
from tests.e2e.home import (
    at_rest,
    finished_speaking,
    paired_robot,
    start_listening,
    talking_home,
    voice,
)

from .common import p50_p95_ms, run

AUDIBLE = 328  # -40 dBFS

# What is said, the lamp's state before and after, and words of the right reply.
COMMANDS = [
    ("Turn on the desk lamp.", "off", "on", "turned on"),
    ("Is the desk lamp on?", "on", "on", "yes"),
    ("Switch the desk lamp off.", "on", "off", "turned off"),
    ("What time is it?", "off", "off", ":"),
    ("Could you turn the desk lamp on, please?", "off", "on", "turned on"),
    ("Which lights are on?", "on", "on", "desk lamp"),
]


def audible_samples(pcm):
    return np.flatnonzero(np.abs(np.frombuffer(pcm, np.int16).astype(int)) > AUDIBLE)


async def time_turn(robot, speech):
    heard_at = []

    def listen(pcm):
        if len(audible := audible_samples(pcm)):
            heard_at.append(time.monotonic() + audible[0] / speaker.SAMPLE_RATE)

    await start_listening(robot)
    robot.speaker.clear()
    robot.speaker.listeners.add(listen)
    ended_at = time.monotonic() + audible_samples(speech)[-1] / microphone.SAMPLE_RATE
    await robot.hear(speech)
    await finished_speaking(robot)
    robot.speaker.listeners.remove(listen)
    return heard_at[0] - ended_at


async def benchmark(folder, rounds):
    delays = []
    async with (
        talking_home(folder) as (hass, brain),
        paired_robot(hass.api, Firmware.MCP, 1) as (robot, device),
    ):
        api = hass.api
        for text, before, after, expected in COMMANDS * rounds:
            await api.call(f"light.turn_{before}", entity_id=LAMP)
            # A reply that Home Assistant has cached would hide the cost of synthesis.
            await api.call("tts.clear_cache")
            delay = await time_turn(robot, await voice(brain, text))
            reply = (await api.state(device.entities["reply"]))["attributes"].get(
                "text", ""
            )
            lamp = (await api.state(LAMP))["state"]
            if right := (lamp == after and expected in reply.lower()):
                delays.append(delay)
            print(
                f"{delay * 1000:6.0f} ms  {text:42} {'' if right else 'WRONG: '}{reply}"
            )
            await at_rest(robot)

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
