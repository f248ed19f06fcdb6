"""The brain's resident memory over many spoken turns, with local English speech."""

import argparse
import asyncio

import numpy as np
import psutil

from custom_components.stackchan.brain import Audio, Committed, Draft, TurnRequest
from tests.brain.process import run_brain
from tests.stand_ins.linked import linked, wait_until_warm
from tests.stand_ins.process import run_stand_ins

from .common import run
from .spoken import room_tone, utter

LIMIT_MB = 1000
# Flat: the last fifth of the run uses no more than this over the second fifth.
GROWTH_MB = 20
ROBOTS = 2
REQUESTS = ["Hello there.", "How are you?", "Tell me a joke.", "Say something nice."]
REPLIES = ["Sure.", "Hello!", "Yes, gladly.", "Of course.", "Why not?", "All right."]


async def take_turn(link, robot, speech):
    """Send the audio all at once, and return whether it was answered aloud."""
    kinds = set()
    async with link.turn(TurnRequest(robot=robot, language="en")) as turn:
        turn.send_audio(speech)
        turn.end_audio()
        async for event in turn:
            kinds.add(type(event))
            if isinstance(event, Draft):
                turn.claim(event.number, handled=False)
    return kinds >= {Committed, Audio}


async def benchmark(folder, turns):
    random = np.random.default_rng(0)
    readings = [utter(text) for text in REQUESTS * 4]
    with (
        run_stand_ins() as services,
        run_brain(folder, services.config("chat") + "[remembering]") as brain,
    ):
        await wait_until_warm(brain)
        process, sizes, answered = psutil.Process(brain.process.pid), [], []
        print(f"Before the first turn: {process.memory_info().rss / 1e6:.0f} MB")
        numbers = iter(range(turns))

        async def talk(robot):
            for number in numbers:
                reply = REPLIES[number % len(REPLIES)]
                await services.script(reply=reply, first_token_seconds=0)
                speech = (
                    room_tone(random.uniform(0, 1), random)
                    + readings[number % len(readings)]
                    + room_tone(1, random)
                )
                answered.append(await take_turn(link, robot, speech))
                sizes.append(process.memory_info().rss / 1e6)

        async with linked(brain) as link:
            await asyncio.gather(*(talk(f"robot-{each}") for each in range(ROBOTS)))

    fifths = [np.median(part) for part in np.array_split(sizes, 5)]
    growth = fifths[-1] - fifths[1]
    print(f"{sum(answered)} of {turns} turns were answered aloud")
    print("Median of each fifth:", ", ".join(f"{size:.0f} MB" for size in fifths))
    print(f"Most {max(sizes):.0f} MB; second to last fifth {growth:+.0f} MB")
    return all(answered) and max(sizes) < LIMIT_MB and growth <= GROWTH_MB


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=500, help="at least 5")
    run(benchmark, parser.parse_args().turns)
