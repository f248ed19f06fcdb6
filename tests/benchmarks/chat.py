"""What the brain adds to a model's own time, and how large its requests are."""

import argparse
import asyncio
import statistics
import time
from dataclasses import replace
from datetime import datetime

from brain_server.chat import build_chat
from brain_server.chat.types import Situation
from brain_server.config import load_config
from brain_server.memory.schema import HOME
from brain_server.memory.turns import Turn
from tests.brain import large_home
from tests.brain.chat_stand_ins import Home
from tests.stand_ins.process import run_stand_ins

from .common import run
from .latency import REQUESTS

ROBOTS = 10
ROUNDS = 10
TOKENS = 200
# With more, a turn's draft is no longer ready when the speaker's pause ends.
TARGET_MS = 30
SITUATION = Situation(
    robot="robot",
    time_zone="Asia/Tokyo",
    instructions=large_home.INSTRUCTIONS,
    tools=large_home.TOOLS,
)


async def timed_reply(chat, number):
    """Return milliseconds to the recollection and to the first words, and the CPU's."""
    text = " ".join(REQUESTS[number % len(REQUESTS)])
    situation = replace(
        SITUATION, instructions=SITUATION.instructions.encode().decode()
    )
    started, cpu = time.perf_counter(), time.process_time()
    recalled = await chat.recall(text, situation)
    times = [time.perf_counter() - started]
    async for _ in chat.reply(text, situation, recalled, run_tool=Home()):
        if not times[1:]:
            times += [time.perf_counter() - started, time.process_time() - cpu]
    return [1000 * each for each in times]


async def fill(chat, remembered):
    await chat.memory.warm_up()
    for text in large_home.FACTS:
        await chat.memory.household.add_fact(text)
    turns = [
        Turn(**each | {"at": datetime.fromisoformat(each["at"])})
        for each in large_home.year_of_talk(remembered)
    ]
    for start in range(0, remembered, 500):
        await chat.memory.add_turns(HOME, turns[start : start + 500])
    for _ in range(20):
        await chat.remember(SITUATION, "What about the weekend?", "It looks sunny.")


async def benchmark(folder, remembered):
    with run_stand_ins() as stand_ins:
        (file := folder / "config.toml").write_text(stand_ins.config("chat"))
        async with build_chat(load_config(file), folder) as chat:
            await fill(chat, remembered)
            await stand_ins.script(first_token_seconds=0, reply="Sure.")
            await chat.warm_up()
            await asyncio.sleep(1)
            first, *later = [await timed_reply(chat, number) for number in range(51)]
            recall, words, cpu = map(statistics.median, zip(*later, strict=True))
            print(f"With 500 devices and {remembered} remembered turns:")
            print(f"  to the first words of an instant model: median {words:.1f} ms,")
            print(f"  of which recollection {recall:.1f} ms; CPU {cpu:.1f} ms")
            print(f"  first turn {first[1]:.1f} ms; target median {TARGET_MS} ms")

            started = time.process_time()
            for _ in range(ROUNDS):
                await asyncio.gather(*(timed_reply(chat, n) for n in range(ROBOTS)))
            spent = 1000 * (time.process_time() - started) / (ROBOTS * ROUNDS)
            print(f"CPU per one-word turn, {ROBOTS} at once: {spent:.1f} ms")

            await stand_ins.script(first_token_seconds=0, reply="word " * TOKENS)
            started = time.process_time()
            await asyncio.gather(*(timed_reply(chat, n) for n in range(ROBOTS)))
            spent = 1000 * (time.process_time() - started) / (ROBOTS * TOKENS)
            print(f"CPU per token, {ROBOTS} replies at once: {spent:.2f} ms")
    return words <= TARGET_MS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--remembered", type=int, default=10_000, help="turns in the brain's memory"
    )
    run(benchmark, parser.parse_args().remembered)
