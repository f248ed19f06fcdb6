"""Evidence recall on LoCoMo, search time at two sizes, and kill -9, over HTTP."""

import argparse
import asyncio
import os
import random
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import aiohttp
import numpy as np

from tests.brain.process import run_brain
from tests.memory.crashes import lost_turns

from . import locomo
from .common import p50_p95_ms, run

RECALL_TARGET = 0.78
MILLISECONDS = {10_000: 30, 100_000: 100}
QUESTIONS = 200


async def post(http, space, turns):
    async with http.post(f"/memory/{space}/turns", json={"turns": turns}) as response:
        await response.read()


async def search(http, space, question):
    params = {"q": question, "limit": locomo.TOP}
    async with http.get(f"/memory/{space}/search", params=params) as response:
        return [each["id"] for each in (await response.json())["results"]]


def session(brain):
    return aiohttp.ClientSession(
        brain.url, headers=brain.headers, raise_for_status=True
    )


async def until_ready(http):
    while not (await (await http.get("/health")).json())["ready"]:  # noqa: ASYNC110 - another process
        await asyncio.sleep(0.2)


def cpu_seconds(brain):
    stat = Path(f"/proc/{brain.process.pid}/stat")
    if not stat.exists():
        return float("nan")
    return sum(map(int, stat.read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


async def measure_recall(brain, http, conversations):
    recalls, start, cpu = [], time.perf_counter(), cpu_seconds(brain)
    for number, (turns, _) in enumerate(conversations):
        await post(http, f"locomo-{number}", turns)
    count = sum(len(turns) for turns, _ in conversations)
    print(
        f"Import with real vectors: {count / (time.perf_counter() - start):.0f} turns "
        f"a second, {(cpu_seconds(brain) - cpu) / count * 1000:.1f} ms of CPU each"
    )
    for number, (_, questions) in enumerate(conversations):
        own = [
            len(evidence.intersection(await search(http, f"locomo-{number}", question)))
            / len(evidence)
            for question, evidence in questions
        ]
        print(f"  conversation {number}: {np.mean(own):.3f} of {len(own)} questions")
        recalls += own
    print(f"Evidence recall in the top 10: {np.mean(recalls):.3f} (at least 0.78)")
    return np.mean(recalls) >= RECALL_TARGET


def fill(folder, conversations):
    """Repeat the conversations, on other days, with the vectors that they were given.

    The model would make the same vectors again, so only its time is left out.
    """
    from brain_server.memory.turns import Turn, insert  # noqa: PLC0415 - loads slowly

    pool = [turn for turns, _ in conversations for turn in turns]
    with closing(sqlite3.connect(folder / "memory.sqlite3")) as db, db:
        vectors = dict(
            db.execute("SELECT text, vector FROM turns JOIN vectors ON turn = seq")
        )
        for size in MILLISECONDS:
            turns = [
                Turn(
                    id=str(number),
                    speaker=turn["speaker"],
                    text=turn["text"],
                    at=datetime.fromisoformat(turn["at"]).replace(tzinfo=UTC)
                    - timedelta(days=30 * (number // len(pool))),
                )
                for number in range(size)
                for turn in [pool[number % len(pool)]]
            ]
            insert(db, str(size), turns)
            rows = db.execute(
                "SELECT seq, text FROM turns WHERE space = ?", (str(size),)
            )
            db.executemany(
                "INSERT INTO vectors VALUES (?, ?)",
                [(seq, vectors[text]) for seq, text in rows],
            )


async def measure_time(brain, http, conversations):
    asked = [question for _, questions in conversations for question, _ in questions]
    met = True
    for size, target in MILLISECONDS.items():
        start = time.perf_counter()
        await search(http, size, "Hello")
        first, seconds, cpu = time.perf_counter() - start, [], cpu_seconds(brain)
        for question in random.Random(size).sample(asked, QUESTIONS):
            start = time.perf_counter()
            assert await search(http, size, question)
            seconds.append(time.perf_counter() - start)
        p50, p95 = p50_p95_ms(seconds)
        print(
            f"Search at {size:,} turns: p50 {p50:.1f} ms, p95 {p95:.1f} ms (at most "
            f"{target}), CPU {(cpu_seconds(brain) - cpu) / QUESTIONS * 1000:.1f} ms; "
            f"the first after a start {first * 1000:.0f} ms"
        )
        met &= p95 <= target
    if (status := Path(f"/proc/{brain.process.pid}/status")).exists():
        resident = status.read_text().partition("VmRSS:")[2].split()[0]  # noqa: ASYNC240
        print(f"Resident, with English speech: {int(resident) / 1024:.0f} MB")
    await http.post("/memory/home/facts", json={"text": "My locker code is 4711"})
    start = time.perf_counter()
    await http.delete("/memory/home/facts", json={"ids": [1]})
    size = (brain.folder / "memory.sqlite3").stat().st_size
    print(f"Erasing from {size / 1e6:.0f} MB: {time.perf_counter() - start:.1f} s")
    return met


async def benchmark(folder, options):
    met = True
    if data := os.environ.get("STACKCHAN_EVAL_DATA"):
        conversations = locomo.read(data)
        if options.fit:
            return await locomo.fit(folder, conversations)
        for measure in (measure_recall, measure_time):
            if measure is measure_time:
                fill(folder / "brain", conversations)
            with run_brain(folder / "brain", "[remembering]") as brain:
                async with session(brain) as http:
                    await until_ready(http)
                    met &= await measure(brain, http, conversations)
    else:
        print("Recall and search time are skipped: STACKCHAN_EVAL_DATA is not set")
    acknowledged, lost = await lost_turns(folder, options.kills)
    print(
        f"{options.kills} kills: {len(lost)} of {acknowledged} acknowledged turns lost"
    )
    return met and not lost


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument(
        "--fit",
        action="store_true",
        help="instead, fit the ranking's weights, leaving out each conversation",
    )
    run(benchmark, parser.parse_args())
