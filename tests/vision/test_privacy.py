"""Nothing of a frame or a stranger reaches the disk, even for a moment."""

import asyncio
import json
import os
import sys
from pathlib import Path

import aiohttp
import psutil
import pytest

from brain_server.vision import weights
from custom_components.stackchan.brain.vision import VisionClient

from .server import TOKEN, refusal
from .tiny_models import save_projection

SERVE = """
import asyncio, sys
from pathlib import Path
from tests.vision.server import serve_vision

async def main():
    async with serve_vision(Path(sys.argv[1])) as eyes:
        print(eyes.url, flush=True)
        await asyncio.to_thread(sys.stdin.read)

asyncio.run(main())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Linux counts a process's writes")
async def test_no_frame_or_strangers_features_reach_the_disk(
    yunet, models, folder, frame_of, tmp_path
):
    save_projection(models / weights.EXPRESSIONS.name, 224, 8)
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    server = await asyncio.create_subprocess_exec(
        *(sys.executable, "-B", "-c", SERVE, folder),
        cwd=Path(__file__).parents[2],
        env=os.environ | dict.fromkeys(("HOME", "TMPDIR"), str(elsewhere)),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )

    def written():
        """Count the bytes given to any file or pipe, by native code too."""
        return psutil.Process(server.pid).io_counters().write_chars

    try:
        url = (await server.stdout.readline()).decode().strip()
        async with aiohttp.ClientSession() as session:
            client = VisionClient(session, url, TOKEN)
            await client.faces(frame_of(0))
            before = written()
            await client.enrol("Ada", frame_of(0))
            household = (folder / "household.json").read_bytes()
            assert written() - before == len(household)

            before = written()
            for person in range(1, 6):
                seen = await client.faces(frame_of(person), expression=True)
                assert seen.faces[0].who != "owner"
            assert seen.faces[0].who == "stranger"
            assert (await client.faces(frame_of(0))).faces[0].name == "Ada"
            await refusal(client.enrol("Bo", frame_of(1, width=30)))
            await refusal(client.faces(frame_of(1)[:2000]))
            assert written() == before
    finally:
        await server.communicate(b"")

    assert [file.read_bytes() for file in folder.iterdir()] == [household]
    ((name, features),) = json.loads(household)["people"].items()
    assert (name, [len(row) for row in features["dlib"]]) == ("Ada", [128])
    assert list(elsewhere.iterdir()) == []
