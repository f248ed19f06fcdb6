"""What the brain adds to a language model's own time, and its CPU per token."""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from brain_server.chat import build_chat
from brain_server.chat.types import Situation, ToolSpec
from brain_server.config import load_config
from tests.brain.chat_stand_ins import Home
from tests.stand_ins.process import run_stand_ins

ROBOTS = 10
TOKENS = 200
FIELDS = {f"field{n}": {"type": "string", "description": "A name"} for n in range(6)}
SITUATION = Situation(
    robot="robot",
    time_zone="Asia/Tokyo",
    instructions="- names: Kitchen lamp\n  domain: light\n" * 200,
    tools=tuple(
        ToolSpec(f"Tool{n}", "Does a thing", {"type": "object", "properties": FIELDS})
        for n in range(25)
    ),
)


async def first_words_ms(chat):
    started = time.perf_counter()
    reply = chat.reply("Hello", SITUATION, run_tool=Home())
    return [1000 * (time.perf_counter() - started) async for _ in reply][0]  # noqa: RUF015 - reads to the end


async def measure(stand_ins, folder):
    (file := folder / "config.toml").write_text(stand_ins.config("chat"))
    async with build_chat(load_config(file), folder) as chat:
        for _ in range(20):
            await chat.remember("robot", "What about the weekend?", "It looks sunny.")
        await stand_ins.script(first_token_seconds=0, reply="Sure")
        await chat.warm_up()
        first, *later = [await first_words_ms(chat) for _ in range(51)]
        median = statistics.median(later)
        print("To the first words of a model that answers at once:")
        print(f"  first turn {first:.1f} ms, then median {median:.1f} ms")

        await stand_ins.script(first_token_seconds=0, reply="word " * TOKENS)
        started = time.process_time()
        await asyncio.gather(*(first_words_ms(chat) for _ in range(ROBOTS)))
        spent = 1000 * (time.process_time() - started) / (ROBOTS * TOKENS)
        print(f"CPU per token, {ROBOTS} replies at once: {spent:.2f} ms")


if __name__ == "__main__":
    with run_stand_ins() as stand_ins, tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(stand_ins, Path(folder)))
