"""What is deleted is gone from the files' bytes."""

import random
import sqlite3
from contextlib import closing

import pytest

from brain_server.memory import database

from .rig import opened


async def chatter(rig, count, first=0):
    chance = random.Random(first)
    words = ["".join(chance.choices("bcdfglmnprst", k=7)) for _ in range(400)]
    texts = [
        " ".join(chance.choices(words, k=chance.randint(1, 60))) for _ in range(count)
    ]
    await rig.post(*texts, space="home", first=first)
    for text in texts[:30]:
        await rig.say(text[:7])
    for _ in range(4):
        await rig.memory.upkeep.round()


async def delete(rig, text):
    ids = [f.id for f in rig.memory.household.facts if text in f.text]
    return await rig.http.delete("/memory/home/facts", json={"ids": ids})


async def test_every_copy_of_a_fact_goes_and_the_rest_stays(tmp_path):
    async with opened(tmp_path, embeddings=True) as rig:
        await rig.memory.warm_up()
        await rig.say("Remember that my hideout is in Zanzibar")
        await rig.say("Remember that my bicycle is green")
        await chatter(rig, 40)
        await rig.say("Where is my hideout?", "In Zanzibar.", robot="hall")
        await rig.say("Any holiday ideas?", "Zanzibar, of course!")
        await rig.say("I love my Zanzibar hideout")
        await chatter(rig, 40, 100)
        assert "Zanzibar" in str((await rig.export())["summaries"])

        assert (await delete(rig, "hideout")).status == 200

        assert not rig.holds("zanz")
        assert not rig.holds("hideout")
        assert "Zanzibar" not in repr(await rig.memory.recollect("Zanzibar", "desk"))
        assert rig.memory.recent("hall") == ()
        assert await rig.search("holiday", 1, "home") == ["Any holiday ideas?"]
        assert rig.facts == ["my bicycle is green"]
        for _ in range(4):
            await rig.memory.upkeep.round()
        assert not rig.holds("zanz")
    with closing(sqlite3.connect(tmp_path / "memory.sqlite3")) as db:
        orphans = "SELECT * FROM vectors WHERE turn NOT IN (SELECT seq FROM turns)"
        assert db.execute(orphans).fetchall() == []
        db.execute("INSERT INTO words (words, rank) VALUES ('integrity-check', 1)")


async def test_nothing_lingers_in_a_file_whose_pages_have_split(rig):
    secrets = [f"xq{number}jvw{number}" for number in range(6)]
    for number, secret in enumerate(secrets):
        await rig.say(f"Remember that item{'x' * number} is {secret}")
        await chatter(rig, 300, number * 1000)
    for secret in secrets:
        assert rig.holds(secret)
        await delete(rig, secret)
        assert not rig.holds(secret[:5])


async def test_a_correction_erases_the_old_value(rig):
    await rig.say("Remember that my doctor is called Whitlock")
    await rig.say("Who is my doctor?", "Doctor Whitlock.")
    await rig.say("The doctor called today")
    text = "my doctor is called Whitlow"
    assert (await rig.http.put("/memory/home/facts/1", json={"text": text})).ok
    assert rig.facts == [text]
    assert not rig.holds("whitlock")
    assert rig.holds("The doctor called today")
    assert (
        await rig.http.put("/memory/home/facts/9", json={"text": text})
    ).status == 400


async def test_a_fact_takes_the_values_that_it_replaced_with_it(rig):
    await rig.say("I live in Timbuktu", "Timbuktu, how lovely.")
    await rig.say("I live in Reykjavik")
    await delete(rig, "Reykjavik")
    assert not rig.holds("reykjavik")
    assert not rig.holds("timbuktu")


async def test_an_erasure_that_was_cut_short_is_finished_at_the_next_start(
    tmp_path, monkeypatch
):
    async with opened(tmp_path) as rig:
        await rig.say("Remember that my hideout is in Zanzibar")
        with monkeypatch.context() as patch:
            patch.setattr(database, "_scrub", lambda _db: None)
            await delete(rig, "hideout")
        assert rig.holds("zanzibar")
        (crashed := tmp_path / "crashed").mkdir()
        for file in tmp_path.glob("memory.sqlite3*"):
            file.copy_into(crashed)
    async with opened(crashed) as rig:
        assert not rig.holds("zanzibar")


@pytest.mark.parametrize(("space", "gone"), [("home", "figs"), ("notes", "plums")])
async def test_a_whole_space_can_be_erased(rig, space, gone):
    await rig.say("Remember that I like figs")
    await rig.post("plums")
    await rig.search("plums")
    assert (await rig.http.delete(f"/memory/{space}")).ok
    assert [word for word in ("figs", "plums") if not rig.holds(word)] == [gone]
    assert await rig.search(gone, space=space) == []
    assert gone not in repr(rig.memory.recent("desk"))
