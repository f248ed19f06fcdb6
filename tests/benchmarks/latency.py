"""From the end of speech to the answer at the robot, with stand-in services."""

import argparse
import asyncio
from contextlib import AsyncExitStack

import numpy as np

from simulator import Firmware
from tests.brain.large_home import fill_memory
from tests.e2e.home import at_rest, paired_robot, talking_home
from tests.stand_ins.process import run_stand_ins

from .common import p50_p95_ms, run
from .spoken import choose_voice, room_tone, time_turn, utter

ROBOTS = 10
BETWEEN_TAPS_SECONDS = 0.3
REPLY = "Sure, I can help you with that."
REPLY_WITHOUT_COMMA = "The best thing to do on a day like this is to go outside."
# Each is said whole, or with a pause between its halves.
REQUESTS = [
    ("Could you help me", "plan the weekend?"),
    ("Tell me something about", "foxes."),
    ("What should I cook", "for six guests?"),
    ("Think of a name for", "my new cat."),
    ("I would like to hear", "a short poem."),
    ("Why does the moon", "change its shape?"),
    ("Give me a tip", "for falling asleep."),
    ("How far is it", "from here to Paris?"),
]


def requests(count, random, *, paused=False):
    """Return new readings. Pauses are spread evenly from 400 ms to 700 ms."""
    chosen = [REQUESTS[n % len(REQUESTS)] for n in random.permutation(count)]
    if not paused:
        return [utter(" ".join(halves)) for halves in chosen]
    return [
        room_tone(seconds, random).join(map(utter, halves))
        for halves, seconds in zip(chosen, np.linspace(0.7, 0.4, count), strict=True)
    ]


async def decline_follow_ups(robots):
    await robots[0].until(lambda: all(each.microphone_open for each in robots))
    for robot in robots:
        robot.tap_screen()
    await asyncio.sleep(BETWEEN_TAPS_SECONDS)


async def converse(robots, speeches, random):
    """Share out the requests. In each round, all robots' requests end together."""
    answers = []
    for start in range(0, len(speeches), len(robots)):
        await asyncio.gather(*map(at_rest, robots))
        batch = speeches[start : start + len(robots)]
        longest = max(map(len, batch))
        answers += await asyncio.gather(
            *(
                # The random part varies where in a frame the speech ends.
                time_turn(
                    robot,
                    speech,
                    (longest - len(speech)) / 32_000 + random.uniform(0.1, 0.16),
                )
                for robot, speech in zip(robots, batch, strict=False)
            )
        )
        await decline_follow_ups(robots)
    return answers


def report(name, answers, transcriptions, percentile, target_ms):
    p50, p95 = p50_p95_ms([each.seconds for each in answers])
    cut_ins = sum(each.cut_in for each in answers)
    underruns = sum(each.underruns for each in answers)
    met = {50: p50, 95: p95}[percentile] <= target_ms and not cut_ins + underruns
    print(
        f"{name:11} {len(answers)} turns: p50 {p50:.0f} ms, p95 {p95:.0f} ms, "
        f"{cut_ins} cut-ins, {underruns} underruns, "
        f"{transcriptions / len(answers):.1f} transcriptions a turn; "
        f"target p{percentile} {target_ms} ms {'met' if met else 'MISSED'}",
        flush=True,
    )
    return met


async def benchmark(folder, turns, remembered):
    random, met = np.random.default_rng(0), True
    async with AsyncExitStack() as stack:
        services = stack.enter_context(run_stand_ins())
        config = folder / "brain.toml"
        config.write_text(services.config("stt", "chat", "tts"))
        hass, brain = await stack.enter_async_context(talking_home(folder, config))
        await fill_memory(brain, remembered)
        robots = []
        for name, size, paused, reply, *target in [
            ("plain", 1, False, REPLY, 50, 825),
            ("paused", 1, True, REPLY, 50, 825),
            ("no comma", 1, False, REPLY_WITHOUT_COMMA, 50, 1000),
            ("ten robots", ROBOTS, False, REPLY, 95, 950),
        ]:
            while len(robots) < size:
                robot, device = await stack.enter_async_context(
                    paired_robot(hass.api, Firmware.MCP, len(robots) + 1)
                )
                await choose_voice(hass.api, device, "brain")
                robots.append(robot)
            count = turns if size == 1 else size * -(-turns // 3)
            speeches = await asyncio.to_thread(requests, count, random, paused=paused)
            await services.script(reply=reply)
            answers = await converse(robots, speeches, random)
            met &= report(
                name, answers, len((await services.requests())["stt"]), *target
            )
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--turns",
        type=int,
        default=10,
        help="turns of each kind; ten robots take a third as many each",
    )
    parser.add_argument(
        "--remembered", type=int, default=10_000, help="turns in the brain's memory"
    )
    arguments = parser.parse_args()
    run(benchmark, arguments.turns, arguments.remembered)
