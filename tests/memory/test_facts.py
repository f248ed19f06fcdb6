"""Evidence, contradiction, the quota, forgetting, and what a prompt is offered."""

import pytest

from brain_server.memory import sayings

from .rig import opened


async def test_a_liking_must_recur_but_an_allergy_counts_at_once(rig):
    await rig.say("I like jazz. I'm allergic to peanuts.")
    assert (rig.facts, rig.candidates) == (
        ["I'm allergic to peanuts."],
        ["I like jazz."],
    )
    await rig.say("I really like jazz!")
    assert rig.candidates == []
    jazz, _ = (await rig.export())["facts"]
    assert (jazz["standing"], len(jazz["evidence"])) == ("learnt", 2)


@pytest.mark.parametrize(
    "text",
    [
        "Am I allergic to anything",
        "I want a vegan recipe",
        "I can't drink this, it's too hot",
        "I think I might be allergic to cats",
        "I want to test the lights today",
        "Remind me about my meeting tomorrow",
        "Don't mention it",
        "我不吃了",
        "我可能对猫过敏",
        "アレルギーについて教えて",
    ],
)
async def test_what_is_not_plainly_said_is_no_fact(rig, text):
    await rig.say(text, "I'm allergic to Mondays.")
    assert rig.facts == []


async def test_a_turn_can_be_stored_without_teaching(rig):
    await rig.memory.store("desk", "My name is Television", "Hm.", teach=False)
    assert rig.memory.household.everything == ()
    assert rig.holds("Television")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("My favourite colour is blue", "Actually my favorite color is green"),
        ("I live in Paris", "I now live in Berlin"),
        ("Remember that I like coffee", "Remember that I don't like coffee any more"),
        ("Remember the key is in the shed", "Remember the key is under the mat"),
        ("我住在北京", "我现在住在上海"),
        ("记住我喜欢咖啡", "记住我不喜欢咖啡"),
        ("私の好きな色は青です", "私の好きな色は緑です"),
    ],
)
async def test_a_contradiction_replaces_the_fact_and_hides_its_source(rig, old, new):
    await rig.say(old)
    (before,) = rig.facts
    await rig.say(new)
    (after,) = rig.facts
    assert after in new
    assert before not in repr(await rig.memory.recollect(before, "hall"))


@pytest.mark.parametrize(
    "both",
    [
        ("my sister is a nurse", "my sister is afraid of dogs"),
        ("I like tea", "I like coffee"),
        ("my bike code is 12", "my locker code is 34"),
        ("I work at the library", "I work as a cleaner"),
        ("my son is called Al", "my son is called Ed"),
        ("my favourite colour is red", "her favourite colour is green"),
        ("I live in Oslo", "they live in Rome"),
        ("I am allergic to nuts", "she is allergic to nuts"),
        ("my birthday is 3 May", "your birthday is 9 June"),
        ("我的生日是5月3日", "她的生日是6月9日"),
    ],
)
async def test_facts_that_can_both_be_true_both_stay(rig, both):
    for text in both:
        await rig.say(f"Remember that {text}")
    assert rig.facts == list(both)


async def test_the_quota_drops_the_coldest_and_never_what_was_told(tmp_path):
    async with opened(tmp_path, facts_per_person=2) as rig:
        await rig.say("My favourite bird is the wren")
        await rig.say("My favourite tree is the oak")
        await rig.say("My favourite fish is cod", speaker="Bo")
        await rig.say("A wren, my favourite bird?")
        await rig.say("Remember that I row")
        assert not any("oak" in fact for fact in rig.facts)
        assert any("wren" in fact for fact in rig.facts)
        await rig.say("Remember that I knit")
        assert await rig.say("Remember that I ski") in sayings.FULL
        assert rig.facts == ["My favourite fish is cod", "I row", "I knit"]
        assert "ski" not in repr(rig.memory.recent("desk"))


async def test_facts_are_forgotten_by_kind(rig):
    lasting = ["I'm allergic to nuts", "My name is Ann"]
    liking = "My favourite tree is the oak"
    for text in (*lasting, liking, "I have an exam on Friday", "I like jazz"):
        await rig.say(text)
    await rig.wait(days=31)
    assert (len(rig.facts), rig.candidates) == (4, [])
    await rig.wait(days=5)
    assert rig.facts == [*lasting, liking]
    await rig.wait(days=800)
    assert rig.facts == lasting


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("I have a job interview tomorrow", 1),
        ("My exam is on Friday", 4),
        ("We have a flight in two weeks", 14),
        ("I have the dentist on 9 January", 5),
        ("我下周三有面试", 9),
        ("明後日、面接があります", 2),
    ],
)
async def test_an_event_is_followed_up_once_when_it_is_over(rig, text, days):
    await rig.say(text)
    await rig.wait(days=days)
    assert await rig.memory.follow_ups() == []
    await rig.wait(days=1)
    (fact,) = await rig.memory.follow_ups()
    await rig.memory.asked(fact.id, "desk")
    assert await rig.memory.follow_ups() == []


@pytest.mark.parametrize(("answer", "kept"), [("Yes.", True), ("不对", False)])
async def test_a_doubt_is_settled_by_a_plain_answer(rig, answer, kept):
    await rig.say("I love liquorice")
    (doubt,) = await rig.memory.doubts()
    await rig.memory.asked(doubt.id, "desk")
    assert await rig.memory.command(answer, "hall") is None
    await rig.say(answer)
    assert rig.facts == ["I love liquorice"] * kept
    assert rig.holds("liquorice") == kept
    assert await rig.memory.doubts() == []


async def test_a_prompt_gets_its_parts_apart_and_the_best_first(rig):
    await rig.say("The plumber fixed the boiler valve", robot="hall")
    await rig.wait(hours=2)
    for text in ("I can't eat shellfish", "the boiler is in the loft", "I row"):
        await rig.say(f"Remember that {text}")
    await rig.say("The boiler hums")
    found = await rig.memory.recollect("What about the boiler?", "desk")
    assert found.constraints == ("2027-01-04, the user: I can't eat shellfish",)
    assert [line[22:] for line in found.topics] == [
        "the boiler is in the loft",
        "I row",
    ]
    assert found.hits == ("2027-01-04, the user: The plumber fixed the boiler valve",)
    assert (await rig.memory.recollect("Sing a song", "desk")).hits == ()


@pytest.mark.parametrize(
    ("known", "remark"),
    [
        ("我叫小明", "我叫了外卖"),
        ("我叫小明", "我叫你关灯"),
        ("我的生日是五月三号", "我的生日是几号"),
        ("私の名前は太郎です", "私の名前は何"),
        ("私の誕生日は5月3日です", "私の誕生日はいつ"),
        ("I row", "I can't eat dinner tonight"),
        ("I row", "我今天不吃晚饭"),
    ],
)
async def test_a_remark_that_only_looks_like_a_fact_changes_none(rig, known, remark):
    await rig.memory.household.add_fact(known)
    await rig.say(remark)
    assert rig.facts == [known]
