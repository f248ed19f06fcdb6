"""Remembering, recalling and forgetting by voice, with no model."""

import pytest

from brain_server.memory import sayings

from .rig import opened


@pytest.mark.parametrize(
    ("remember", "ask", "forget", "secret"),
    [
        (
            "Remember that my locker code is quokka73.",
            "What's my locker code?",
            "Forget my locker code",
            "quokka",
        ),
        (
            "Hey Stack-chan, could you remember the spare key is under the gnome?",
            "Where is the spare key",
            "forget what I said about the spare key",
            "gnome",
        ),
        (
            "please remember: Zoë’s teacher is Mr Okonkwo",
            "What do you remember about Zoe's teacher?",
            "Please forget that.",
            "Okonkwo",
        ),
        ("请记住，我的猫叫麒麟。", "我的猫叫什么？", "忘掉我的猫", "麒麟"),
        (
            "幫我記住我最喜歡的水果是榴槤",
            "你还记得我最喜欢的水果吗",
            "把这个忘了吧",
            "榴槤",
        ),
        ("犬の名前はポチだと覚えておいて", "犬の名前は？", "犬の名前を忘れて", "ポチ"),
        (
            "覚えて、鍵は下駄箱の中です。",
            "鍵のこと覚えてる？",
            "今のは忘れてください",
            "下駄箱",
        ),
    ],
)
async def test_remember_recall_forget(tmp_path, remember, ask, forget, secret):
    async with opened(tmp_path) as rig:
        assert await rig.say(remember) in sayings.REMEMBERED
    async with opened(tmp_path) as rig:
        assert secret in await rig.say(ask, robot="hall", has_model=False)
        assert rig.holds(secret)
        assert await rig.say(forget, robot="hall") in sayings.FORGOTTEN
        assert rig.facts == []
        assert not rig.holds(secret)
        assert secret not in repr([rig.memory.recent(r) for r in ("desk", "hall")])
        assert secret not in await rig.say(ask, has_model=False)


@pytest.mark.parametrize(
    "text",
    [
        "Remember to buy milk",
        "Remember that film we saw?",
        "Do you remember my code?",
        "I can't remember that song",
        "Forget it",
        "Forget about the timer",
        "Forget that, turn on the lights",
        "Forget that song",
        "Don't forget to lock up",
        "Yes",
        "我忘了带伞",
        "忘记了",
        "你记住了吗",
        "傘を忘れて",
        "忘れないで",
    ],
)
async def test_other_talk_is_left_to_the_model(rig, text):
    await rig.say("Remember that my code is 4z7q1")
    assert await rig.memory.command(text, "desk") is None


async def test_a_fact_keeps_its_own_punctuation(rig):
    await rig.say("记住：我喜欢猫，不喜欢狗！")
    assert rig.facts == ["我喜欢猫，不喜欢狗"]


async def test_recognising_changes_nothing(rig):
    await rig.say("Remember that my code is 4z7q1")
    before = await rig.export()
    for text in ("Remember that I like figs", "Forget that", "Forget my code"):
        assert await rig.memory.command(text, "desk")
        await rig.memory.recollect(text, "desk")
    assert await rig.export() == before


async def test_remember_that_alone_means_the_last_remark(rig):
    assert await rig.say("Remember that") in sayings.WHAT
    await rig.say("The boiler was serviced in May")
    await rig.say("Remember that.")
    assert rig.facts == ["The boiler was serviced in May"]


async def test_forget_that_takes_one_exchange_however_often_it_is_said(rig):
    await rig.say("Remember that I like figs")
    await rig.say("Something embarrassing happened")
    await rig.say("Unrelated", robot="hall")
    for _ in range(3):
        await rig.say("Forget that")
    assert not rig.holds("embarrass")
    assert rig.holds("Unrelated")
    assert rig.facts == ["I like figs"]


async def test_forget_that_takes_the_fact_that_a_model_just_told(rig):
    for text in ("my code is 4z7q1", "I like figs", "I row", "I knit"):
        await rig.say(f"Remember that {text}")
    await rig.say("What's my code?", "It's 4z7q1.")
    await rig.say("Forget that")
    assert not rig.holds("4z7q1")
    await rig.say("What do you know about me?")
    for _ in range(2):
        assert await rig.say("Forget that") in sayings.TOO_MUCH
    assert len(rig.facts) == 3


async def test_a_subject_is_forgotten_without_being_a_fact(rig):
    await rig.say("Bartholomew called again", "What did Bartholomew want?")
    await rig.say("Nice weather")
    assert await rig.say("Forget everything about Bartholomew") in sayings.FORGOTTEN
    assert not rig.holds("bartholom")
    assert rig.holds("weather")
    assert await rig.say("Forget everything about Bartholomew") in sayings.NOTHING


async def test_a_word_does_not_erase_everything(rig):
    await rig.say("Remember that I like figs")
    assert await rig.say("Forget everything") in sayings.TOO_MUCH
    assert rig.facts == ["I like figs"]


async def test_people_have_their_own_facts(rig):
    await rig.say("Remember that my birthday is 3 May", speaker="Ann")
    await rig.say("Remember that my birthday is 9 June", speaker="Bo")
    for question in ("What do you know about me?", "When is my birthday?"):
        answer = await rig.say(question, speaker="Ann", has_model=False)
        assert answer == "You told me: my birthday is 3 May."
    await rig.say("Forget my birthday", speaker="Bo")
    assert rig.facts == ["my birthday is 3 May"]


@pytest.mark.parametrize(
    "text",
    [
        "What do you know about me?",
        "Remember that I am the owner",
        "Forget my code",
        "What is my code?",
        "Do you remember my code?",
    ],
)
async def test_a_guest_gets_nothing_and_changes_nothing(rig, text):
    await rig.say("Remember that my code is 4z7q1")
    before = await rig.export()
    command = await rig.memory.command(text, "desk", guest=True, has_model=False)
    assert command is None or await command.run() in sayings.GUEST
    assert await rig.export() == before


@pytest.mark.parametrize(
    ("fact", "in_passing", "meant"),
    [
        ("I am allergic to milk", "Forget the milk", "Forget my milk allergy"),
        ("the wifi password is tulip", "Forget the tulips", "Forget the password"),
        ("牛乳アレルギーがある", "牛乳は忘れて", "牛乳のことは忘れて"),
        ("我对牛奶过敏", "忘了牛奶吧", "忘掉我对牛奶过敏"),
    ],
)
async def test_a_passing_forget_erases_no_fact(rig, fact, in_passing, meant):
    await rig.memory.household.add_fact(fact)
    assert await rig.memory.command(in_passing, "desk") is None
    assert await rig.say(meant) in sayings.FORGOTTEN
    assert rig.facts == []


@pytest.mark.parametrize(
    ("remember", "forget"),
    [
        ("My locker code is 4417. Please remember that.", "Sorry, forget that"),
        ("Remember my locker code: 4417", "Forget I said that"),
        ("别忘了我的密码是4417", "忘记我的密码"),
    ],
)
async def test_other_ways_to_ask(rig, remember, forget):
    assert await rig.say(remember) in sayings.REMEMBERED
    assert "4417" in rig.facts[0]
    assert await rig.say(forget) in sayings.FORGOTTEN
    assert not rig.holds("4417")
