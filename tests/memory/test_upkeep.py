"""Summaries, extraction by a model, and the budget."""

import asyncio
import json
import re

import pytest

from brain_server.chat.tokens import count_tokens
from brain_server.errors import EngineError
from brain_server.memory import upkeep

from .rig import Model, opened

CELLO = "Took up the cello last spring"
PERSONAL = {"personal": [1]}


def reading(fact="I play the cello", quote="the cello", **fields):
    item = {"line": 1, "quote": quote, "fact": fact, "kind": "habit", "direct": True}
    return {"facts": [item | fields]}


@pytest.fixture
async def rig(tmp_path, monkeypatch):
    monkeypatch.setattr(upkeep, "REST_SECONDS", 0)
    async with opened(tmp_path, model := Model(), daily_tokens=1000) as rig:
        rig.model = model
        yield rig


async def digest(rig, text, *answers):
    await rig.say(text)
    rig.model.answers += answers
    await rig.memory.upkeep.round()
    assert rig.model.answers == []


async def test_only_personal_lines_reach_the_second_stage(rig):
    await digest(rig, "What time is it", {"personal": []})
    await rig.say("Lights off", "A robot's remark")
    await digest(rig, CELLO, 'Sure!\n```json\n{"personal": [2]}\n```', reading())
    assert rig.facts == ["I play the cello"]
    _, first, second = rig.model.asked
    assert ("Lights" in first, "Lights" in second) == (True, False)
    assert "remark" not in first + second


async def test_it_runs_by_itself_in_a_pause(tmp_path):
    model = Model([PERSONAL, reading()])
    async with opened(tmp_path, model, learn_after=0.01) as rig:
        await rig.say(CELLO)
        while not rig.facts:
            await rig.memory.changed(rig.memory.revision)


@pytest.mark.parametrize(
    "answer",
    [
        reading(quote="I own a yacht"),
        reading(quote=""),
        reading(fact="x" * 501),
        reading(fact="I own a yacht"),
        reading(direct="yes", kind=["habit"], replaces={}),
        {"facts": [None, 3, {"fact": 1}]},
    ],
)
async def test_a_model_cannot_make_a_fact_without_evidence(rig, answer):
    await digest(rig, CELLO, PERSONAL, answer)
    assert rig.facts == []


async def test_a_doubtful_contradiction_waits_for_a_second_witness(rig):
    await digest(rig, CELLO, PERSONAL, reading())
    sold = reading("I gave up the cello", direct=False, replaces=1)
    await digest(rig, "Might sell the cello", PERSONAL, sold)
    assert rig.facts == ["I play the cello"]
    again = reading("No more cello for me", direct=False, repeats=2)
    await digest(rig, "So long to the cello", PERSONAL, again)
    assert rig.facts == ["I gave up the cello"]


async def test_a_broken_model_only_delays_facts(rig, caplog):
    await digest(rig, CELLO, EngineError("is down"))
    await digest(rig, "Hello", "no JSON")
    await digest(rig, "Hello", PERSONAL, reading())
    assert rig.facts == ["I play the cello"]
    assert caplog.text.count("memory model failed") == 1
    assert "cello" not in caplog.text


async def test_lines_that_only_ever_get_nonsense_are_passed_over(rig):
    await digest(rig, "Gibberish", "?")
    for _ in range(2):
        await digest(rig, "More", "?")
    await digest(rig, CELLO, PERSONAL, reading())
    assert "Gibberish" not in rig.model.asked[-2]


async def test_what_is_erased_while_the_model_reads_does_not_come_back(rig):
    async def slowly():
        await rig.say("Forget that")
        return reading()

    await digest(rig, CELLO, PERSONAL, slowly)
    assert not rig.holds("cello")


async def test_the_budget_pauses_background_work_until_tomorrow(rig):
    record = rig.memory.ledger.record
    record("chat", "big", input_tokens=500, output_tokens=50, cached_tokens=400)
    record("chat", "big", input_tokens=440, output_tokens=10)
    await digest(rig, CELLO)
    await rig.say("Remember that I row")
    assert (rig.model.asked, rig.facts) == ([], ["I row"])
    async with opened(rig.folder, daily_tokens=1000) as restarted:
        overview = await (await restarted.http.get("/memory/home/overview")).json()
    assert overview["paused"]
    assert [*overview["usage"][0].values()] == [
        "2027-01-04",
        "chat",
        "big",
        2,
        940,
        400,
        60,
    ]
    rig.model.answers += [PERSONAL, reading()]
    await rig.wait(hours=6)
    assert rig.facts == ["I row", "I play the cello"]


async def test_summaries_and_recent_turns_never_overlap(tmp_path):
    def numbers(texts):
        return sorted(map(int, re.findall(r"topic(\d+)", " ".join(texts))))

    count = 0
    for more in (20, 11, 19, 1):
        async with opened(tmp_path) as rig:
            for _ in range(more):
                await rig.say(f"About topic{count}.")
                await rig.say("Elsewhere", robot="hall")
                count += 1
            rig.memory.upkeep.talked.clear()
            await asyncio.gather(rig.memory.upkeep.round(), rig.say("Hm", robot="new"))
            for _ in range(6):
                await rig.memory.upkeep.round()
            found = await rig.memory.recollect("Hello", "desk")
            recent = [each.said for each in rig.memory.recent("desk")]
            assert numbers([*found.summaries, *recent]) == list(range(count))
            assert "Elsewhere" not in repr(found.summaries)
    assert found.summaries


async def test_a_model_writes_the_summary(rig):
    for _ in range(25):
        await rig.memory.store("desk", "Tell me of whales", "They sing.", teach=False)
    rig.model.answers.append("They talked\nof whales.")
    await rig.memory.upkeep.round()
    found = await rig.memory.recollect("Hello", "desk")
    assert found.summaries == ("Up to 2027-01-04: They talked of whales.",)


@pytest.mark.parametrize("told", ["I am allergic to cello rosin", "my code is 4z7q1"])
async def test_a_model_cannot_do_away_with_what_only_a_person_may(rig, told):
    await rig.say(f"Remember that {told}")
    await digest(rig, CELLO, PERSONAL, reading(direct=True, replaces=1))
    assert len(rig.facts) == 2
    assert told in rig.facts


@pytest.mark.parametrize("speaker", ["Ann", "名" * 100])
async def test_every_request_fits_the_smallest_context(rig, speaker):
    sizes = []

    async def complete(system, message):
        sizes.append(count_tokens(system + message))
        return json.dumps({"personal": [*range(1, 21)], "facts": []})

    rig.model.context_tokens, rig.model.complete = 4096, complete
    for number in range(60):
        text = f"{'Remember that ' * (number < 20)}n{number} {'😀' * 30}"
        await rig.say(text, "猫" * 500, speaker=speaker)
    for _ in range(3):
        await rig.memory.upkeep.round()
    assert 1000 < max(sizes) < 4096 * 15 / 16
