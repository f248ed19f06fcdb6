"""A process that stores turns until it is killed, and the count of what survives."""

import asyncio
import itertools
import json
import os
import random
import signal
import sys
import uuid
from datetime import UTC, datetime
from pathlib import Path

from brain_server.memory import Memory, MemorySettings
from brain_server.memory.turns import Turn

SETTINGS = MemorySettings(embeddings=False, learn_after=0.1)
LONGEST_LIFE_SECONDS = 0.25


async def keep_storing(folder, acknowledged):
    """Talk, import and erase; acknowledge each turn once the memory has."""
    async with Memory(SETTINGS, folder) as memory:
        for count in itertools.count():
            mark = uuid.uuid4().hex
            if count % 2:
                await memory.store("robot", mark, "Noted")
            else:
                turn = Turn(id=mark, speaker="A", text=mark, at=datetime.now(UTC))
                await memory.add_turns("import", [turn])
            assert not memory.problem
            os.write(acknowledged, f"{mark}\n".encode())
            if count % 10 == 9:
                await memory.household.add_fact("The safe opens with 918273")
                await memory.household.erase([memory.household.facts[-1].id])


def kill_repeatedly(folder, kills):
    """Each life is a fork, which spares it the imports."""
    chance = random.Random(kills)
    for _ in range(kills):
        if not (child := os.fork()):
            try:
                asyncio.run(keep_storing(folder, sys.stdout.fileno()))
            finally:
                os._exit(1)
        asyncio.run(asyncio.sleep(chance.uniform(0, LONGEST_LIFE_SECONDS)))
        os.kill(child, signal.SIGKILL)
        assert os.WIFSIGNALED(os.waitpid(child, 0)[1]), "It failed by itself"


async def lost_turns(folder, kills):
    """Return how many turns were acknowledged, and those of them that are gone."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", __name__, folder, str(kills)),
        cwd=Path(__file__).parents[2],
        stdout=asyncio.subprocess.PIPE,
    )
    marks = set((await process.communicate())[0].decode().split())
    assert process.returncode == 0
    async with Memory(SETTINGS, folder) as memory:
        stored = {turn["text"] for turn in json.loads(await memory.export())["turns"]}
    return len(marks), marks - stored


if __name__ == "__main__":
    kill_repeatedly(Path(sys.argv[1]), int(sys.argv[2]))
