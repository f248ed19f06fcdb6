"""A spoken request erases more than a few exchanges only after a yes."""

import pytest

from brain_server.memory import sayings


async def talk(rig, remark="My garden got rain", times=8):
    for _ in range(times):
        await rig.say(remark)


@pytest.mark.parametrize(
    ("remark", "word", "forget", "no", "yes"),
    [
        ("My garden got rain", "garden", "Forget my garden", "No", "Yes, please."),
        ("小明来了", "小明", "忘掉关于小明的事", "不要", "确定"),
        ("太郎が来た", "太郎", "太郎のことは忘れて", "いいえ", "はい、お願いします"),
    ],
)
async def test_it_counts_and_asks(rig, remark, word, forget, no, yes):
    await talk(rig, remark)
    assert "8" in await rig.say(forget)
    assert await rig.say(no) in sayings.KEPT
    await rig.say(yes)
    assert "8" in await rig.say(forget)
    assert rig.holds(word)
    assert await rig.say(yes) in sayings.FORGOTTEN
    assert not rig.holds(word)


async def test_a_few_go_at_once(rig):
    await talk(rig, times=5)
    assert await rig.say("Forget my garden") in sayings.FORGOTTEN


@pytest.mark.parametrize("forget", ["Forget that", "Forget my garden"])
async def test_a_fact_stays_until_the_yes(rig, forget):
    await talk(rig)
    await rig.say("Remember that my garden got rain")
    assert "9" in await rig.say(forget)
    assert rig.facts
    assert len(rig.memory.recent("desk")) == 10
    await rig.say("Yes")
    assert not rig.facts
    assert not rig.holds("garden")


async def test_only_the_askers_next_turn_counts(rig):
    await talk(rig)
    await rig.say("Forget my garden", speaker="Ann")
    for other in ({"guest": True}, {"speaker": "Bo"}, {"robot": "hall"}):
        assert await rig.memory.command("Yes", **{"robot": "desk"} | other) is None
    assert await rig.memory.command("Yes", "desk")
    await rig.say("Nice weather")
    assert await rig.memory.command("Yes", "desk") is None
    await rig.say("Forget my garden")
    await rig.wait(minutes=3)
    assert await rig.memory.command("Yes", "desk") is None
