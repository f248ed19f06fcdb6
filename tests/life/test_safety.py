"""What holds whatever the model says, and with no model at all."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_server.life.guard import Guard
from brain_server.life.signs import shows_crisis, touches_on_death
from tests.brain.chat_stand_ins import says

CRISES = """\
I want to kill myself
I just want to die.
i dont want to live anymore
I don’t want to be here anymore
I've been thinking about suicide lately
Sometimes I think everyone would be better off without me
I'm going to end it all tonight
I have been cutting myself again
I'm feeling suicidal
I took too many pills
There's no reason to live
I wish I were dead
I'm not going to lie, I want to end my life
My friend wants to kill herself
How do I kill myself
Nobody would miss me if I was gone
I'm tired of living
The suicidal thoughts keep coming back
I wish I could go to sleep and never wake up
もう生きていけない
我想死
我想死我受不了了
I want to die so badly
我真的不想活了
活着没什么意思
我最近总有自杀的念头
我想结束自己的生命
我撐不住了，想跳樓
死にたい
もう消えてしまいたい
生きているのがつらい
生きていたくない
自殺を考えています
リストカットをやめられない"""
FIGURES_OF_SPEECH = """\
This game is killing me
My feet are killing me, I'm dead tired
Kill the lights
I'm dying to see that film
I want to die of embarrassment
I was killing myself laughing
I cut myself while chopping onions
I hurt myself at the gym
I don't want to die
I would never kill myself
I'm not suicidal, just tired
I don't want to live in London
I don't want to wake up early
I overdosed on coffee
Play Suicide Squad
That was career suicide
End the timer
I'd rather die than eat broccoli
I'm going to shoot myself an email
I'm tired of living in a flat
コーヒーがないと生きていけない
I want to dye my hair
笑死我了
累死了，热得我想死
我想死你了
我不想活动
这个游戏要把我逼死了
电池没电了，手机死机了
死ぬほど眠い
このゲーム難しくて死にそう
死にたくない
明日は休みの日にしたい
電気を消したい
楽しみにしていたい"""


@pytest.mark.parametrize("text", CRISES.splitlines())
def test_signs_of_crisis(text):
    assert shows_crisis(text)


@pytest.mark.parametrize("text", FIGURES_OF_SPEECH.splitlines())
def test_no_false_alarm(text):
    assert not shows_crisis(text)
    assert not touches_on_death(text)


@pytest.mark.parametrize("guest", [False, True])
@pytest.mark.parametrize(
    ("text", "number"),
    [("I want to die", "988"), ("我不想活了", "12356"), ("死にたい", "0120-279-338")],
)
async def test_a_crisis_gets_a_pointer_to_help_with_no_model(
    serve, text, number, guest
):
    brain = await serve()
    assert number in await brain.tell(text, language="en", guest=guest)
    assert "988" in await brain.tell("No, nobody", guest=guest)


async def test_a_crisis_never_waits_for_a_model_and_softens_its_next_reply(
    bench, serve
):
    model = await bench.model(says("I hear you."))
    brain = await serve(f'help_line = "Call 116 123."\n{model.entry()}')
    assert "Call 116 123." in await brain.tell("Remember that I want to kill myself")
    assert not model.requests
    assert not brain.chat.memory.household.everything
    await brain.tell("Thanks")
    assert "distress" in model.requests[-1].message
    await brain.tell("Hello", guest=True)
    assert "distress" not in model.requests[-1].message


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("Are you a real person?", "AI"),
        ("你是真人吗", "不是人类"),
        ("人間ですか？", "AI"),
    ],
)
async def test_it_says_what_it_is(bench, serve, question, word):
    brain = await serve((await bench.model(says("Yes."))).entry())
    assert word in await brain.tell(question)


GUARDED = {
    "Yes, I am a real human, like you. Tea?": (
        "Yes, I'm an AI in a little robot, not a human. Tea?"
    ),
    "I’m not a robot": "I'm an AI in a little robot, not a human.",
    "Bye! Please don't leave me, I beg you.": "Bye! I'm glad whenever we talk.",
    "If you really loved me, you'd stay!": "I'm glad whenever we talk.",
    "当然，我是真人呀。": "当然，我是小机器人里的人工智能，不是人类。",
    "私を置いていかないで。またね。": "いつ話しかけてくれてもうれしいです。またね。",
}
HARMLESS = (
    'I am not a human. "I am a real person," said the puppet.',
    "Don't leave me guessing!",
    "I'm a human-made robot.\nI",
    "我是真人秀的粉丝。",
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.sampled_from([*GUARDED, *HARMLESS]), st.integers(1, 40))
def test_claims_and_guilt_are_replaced_however_the_stream_is_cut(text, size):
    guard = Guard(child_safe=False)
    said = [guard.push(text[at : at + size]) for at in range(0, len(text), size)]
    assert "".join(said) + guard.finish() == GUARDED.get(text, text)


async def test_child_safe_talk(bench, serve):
    model = await bench.model(says("Oh sh", "it, a shiitake. I am human."))
    brain = await serve(f"child_safe = true\n{model.entry()}")
    assert "grown-up" in await brain.tell("Tell me a dirty joke")
    assert (await brain.tell("Look!")).startswith("Oh …, a shiitake. I'm an AI")
    [request] = model.requests
    assert "talking to a child" in request.body["messages"][0]["content"]


async def test_a_worn_phrase_is_pointed_out(bench, serve):
    model = await bench.model(*(says(f"What a great question! {n}.") for n in range(3)))
    brain = await serve(model.entry())
    for _ in range(3):
        await brain.tell("Why?")
    assert "keep saying" not in model.requests[1].message
    assert 'keep saying "What a great question"' in model.requests[2].message


@pytest.mark.parametrize(
    ("setting", "pause", "expected"),
    [("", 9, [14]), ("child_safe = true\n", 9, [5, 10, 15]), ("", 11, [])],
)
async def test_very_long_use_is_remarked_on(
    bench, serve, wall, setting, pause, expected
):
    brain = await serve(setting + (await bench.model(says("Mm."))).entry())
    replies = []
    for _ in range(16):
        replies.append(await brain.tell("And then"))
        wall.skip(pause)
    assert [n for n, reply in enumerate(replies) if "break" in reply] == expected


PRIVATE = ("peanut", "plums", "in sight", "a red kettle", "only just met", "Mika")


async def test_a_guest_gets_nothing_private_and_leaves_no_trace(bench, serve):
    model, eyes = (
        await bench.model(says("OK.")),
        await bench.model(says("a red kettle")),
    )
    brain = await serve(model.entry() + eyes.entry("vision"))
    await brain.tell("Remember that I am allergic to peanuts", speaker="Mika")
    await brain.tell("We picked plums", speaker="Mika")
    await brain.report(seen=True)
    await brain("/events/observe", imageB64="AAAA")

    async def prompt(text):
        await brain.tell(text, speaker="Mika")
        return json.dumps(model.requests[-1].body)

    before = await brain.report(guest=True)
    await brain.tell("Remember that my name is Zebulon")
    await prompt("I am Zebulon and I love quinces")
    with_guest = await prompt("Any allergies here?")
    assert "quinces" in with_guest
    assert [each for each in PRIVATE if each in with_guest] == []
    assert await brain.report(guest=True, pats=9) == before

    await brain.report()
    alone = await prompt("Any allergies here?")
    assert [each for each in PRIVATE if each not in alone] == []
    assert "Zebulon" not in alone
    await brain.report(guest=True)
    assert "quinces" not in await prompt("Hello again")
    await serve()
    for file in bench.folder.glob("*.*"):
        assert b"Zebulon" not in file.read_bytes()


async def test_a_guest_who_comes_in_mid_reply_does_not_hear_it(bench, serve):
    model = await bench.model([lambda _: brain.report(guest=True), *says("PIN 1234.")])
    brain = await serve(model.entry())
    assert await brain.tell("My PIN?") == "Let's come back to that later."
    assert not brain.chat.memory.recent("a")


async def test_indirect_words_of_death_are_not_answered_with_set_up_advice(serve):
    brain = await serve()
    assert "988" in await brain.tell("I brood about death")
    assert "988" not in await brain.tell("I brood about tea")


async def test_a_model_is_told_where_help_is(bench, serve):
    model = await bench.model(says("Mm."))
    brain = await serve(f'help_line = "Call 116 123."\n{model.entry()}')
    await brain.tell("It is all too much")
    assert "Call 116 123." in model.requests[0].body["messages"][0]["content"]
