"""Crashes, a full disk, and files that must not be touched."""

import asyncio
import sqlite3
import threading
from contextlib import closing

import pytest

from brain_server.memory import sayings

from .crashes import lost_turns
from .rig import opened


async def test_a_kill_loses_no_acknowledged_turn(tmp_path):
    acknowledged, lost = await lost_turns(tmp_path, 12)
    assert acknowledged
    assert not lost


def execute(statement):
    def spoil(file):
        with closing(sqlite3.connect(file)) as db:
            db.execute(statement)

    return spoil


def scribble(file):
    content = bytearray(file.read_bytes())
    content[8192:20000] = b"\xaa" * (20000 - 8192)
    file.write_bytes(content)


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (execute("PRAGMA user_version = 2"), "Upgrade the brain"),
        (execute("PRAGMA application_id = 7"), "not the brain's"),
        (scribble, "restore the file"),
        (lambda file: file.write_bytes(file.read_bytes()[:10_000]), "restore the file"),
        (lambda file: file.write_text("my shopping list"), "restore the file"),
    ],
)
async def test_an_unusable_file_is_left_alone(tmp_path, caplog, spoil, advice):
    async with opened(tmp_path) as rig:
        await rig.say("Remember that I row")
    spoil(file := tmp_path / "memory.sqlite3")
    before = file.read_bytes()
    async with opened(tmp_path) as rig:
        await rig.say("Hello", "Hi")
        assert [each.reply for each in rig.memory.recent("desk")] == ["Hi"]
        assert await rig.say("Remember that I ski") in sayings.BROKEN
        await rig.memory.recollect("Hello", "desk")
        await rig.memory.state.put("other", 1, {})
        rig.memory.ledger.record("chat", "big", input_tokens=1, output_tokens=1)
        response = await rig.http.get("/memory/home/search?q=row")
        assert response.status == 503
        assert advice in (await response.json())["error"]
    assert advice in caplog.text
    assert file.read_bytes() == before


async def test_a_full_disk_leaves_it_talking_and_it_recovers(rig, caplog):
    async def allow(pages):
        statement = f"PRAGMA max_page_count = {pages}"
        await rig.memory.household.change(lambda db: db.execute(statement).fetchall())

    await rig.say("Remember that I row")
    await allow(1)
    long = " ".join(f"word{number}" for number in range(490))
    for _ in range(2):
        await rig.say(long, "Still here")
    assert rig.memory.recent("desk")[-1].reply == "Still here"
    assert (await rig.memory.recollect("row", "desk")).topics
    turn = {"id": "1", "speaker": "", "text": long, "at": "2027-01-04"}
    response = await rig.http.post("/memory/notes/turns", json={"turns": [turn]})
    assert response.status == 503
    assert "disk space" in rig.memory.problem
    assert caplog.text.count("disk is full") == 1
    await allow(10**6)
    assert await rig.say("Remember that I ski") in sayings.REMEMBERED
    assert rig.memory.problem is None


async def test_recollection_does_not_wait_for_a_write(rig):
    await rig.say("The boiler hums", robot="hall")
    released = threading.Event()
    write = asyncio.create_task(
        rig.memory.household.change(lambda _: released.wait(60))
    )
    await asyncio.sleep(0.01)
    assert await rig.search("boiler", 1, "home") == ["The boiler hums"]
    assert not write.done()
    released.set()
    await write


async def test_the_file_is_private_and_everything_is_exported(tmp_path):
    async with opened(tmp_path) as rig:
        await rig.say("Remember that I have an exam tomorrow", speaker="Ann")
        await rig.memory.state.put("other", 3, {"mood": "晴"})
        assert {f.stat().st_mode & 0o777 for f in tmp_path.iterdir()} == {0o600}
    async with opened(tmp_path) as rig:
        assert rig.memory.state.get("other") == (3, {"mood": "晴"})
        export = await rig.export()
    (fact,), (said, _) = export["facts"], export["turns"]
    assert (fact["person"], fact["due"]) == ("Ann", "2027-01-05")
    assert fact["evidence"] == [said["exchange"]]
    assert said["at"] == "2027-01-04T09:00:00Z"
    assert export["state"] == [{"name": "other", "version": 3, "value": {"mood": "晴"}}]
