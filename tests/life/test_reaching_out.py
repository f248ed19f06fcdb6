"""When the robot speaks first."""

import asyncio
from itertools import pairwise

import pytest

from brain_server.life.outreach import Occasion
from custom_components.stackchan.brain.life import OCCASIONS
from tests.brain.chat_stand_ins import says


async def offers(brain, wall, hours, *, answer=False, **options):
    """Return the time and occasion of all that is said, offered each half hour."""
    made = []
    for _ in range(2 * hours):
        wall.skip(30)
        if said := await brain.offer(**options):
            made.append((brain.chat.clock.now(), said["occasion"]))
            await brain.report(talked=answer)
    return made


def test_both_sides_know_the_same_occasions():
    assert list(Occasion) == [*OCCASIONS]


@pytest.mark.parametrize(("quota", "expected"), [(3, 4), (1, 2), (0, 0)])
async def test_greetings_keep_to_their_windows_and_the_quota(
    serve, wall, quota, expected
):
    wall.set("2027-03-09 00:00")
    made = await offers(await serve(), wall, 48, answer=True, quota=quota)
    assert len(made) == expected
    for moment, occasion in made:
        assert moment.hour in {"morning": (8, 9), "evening": (19, 20)}[occasion]


async def test_it_backs_off_when_ignored_until_it_is_answered(serve, wall):
    brain = await serve()
    made = await offers(brain, wall, 24 * 5)
    gaps = [(b - a).total_seconds() / 3600 for (a, _), (b, _) in pairwise(made)]
    assert len(gaps) == 3
    assert all(gap >= least for gap, least in zip(gaps, (4, 16, 64), strict=True))
    brain = await serve()
    assert not await offers(brain, wall, 24)
    wall.skip(6 * 24 * 60)
    assert len(await offers(brain, wall, 24, answer=True)) == 2


async def test_two_robots_do_not_both_greet(serve, wall):
    brain = await serve()
    wall.set("2027-03-10 09:30")
    said = await asyncio.gather(*(brain.offer(robot=name) for name in "abc"))
    assert [each["occasion"] for each in said if each] == ["morning"]


@pytest.mark.parametrize(
    "report", [{"guest": True}, {"asleep": True}, {"seen": False}, {"home": False}]
)
async def test_it_needs_somebody_of_the_household_to_hear(serve, wall, report):
    brain = await serve()
    wall.set("2027-03-10 09:30")
    assert not await brain.offer(**report)
    assert await brain.offer()


@pytest.mark.parametrize(
    ("language", "word"), [("en", "!"), ("zh-CN", "回来"), ("ja", "おかえり")]
)
async def test_a_welcome_follows_hours_away_but_not_a_night(
    serve, wall, language, word
):
    brain = await serve()

    async def away(minutes):
        await brain.report(seen=False)
        wall.skip(minutes)
        return await brain.offer("welcome", seen=True, language=language)

    assert not await away(60)
    wall.set("2027-03-09 23:00")
    assert not await away(8 * 60)
    assert word in (await away(9 * 60))["say"]


async def test_a_phone_at_the_gate_is_given_time_to_come_in(serve, wall):
    brain = await serve()
    await brain.report(home=False)
    wall.skip(5 * 60)
    assert not await brain.offer(home=True)
    wall.skip(4)
    assert (await brain.offer(home=True))["occasion"] == "welcome"


async def test_a_long_silence_gets_one_word(serve, wall):
    brain = await serve()
    await brain.tell("Hello")
    for days, expected in ((2, False), (2, True), (9, False)):
        wall.skip(days * 24 * 60)
        assert bool(await brain.offer("silence")) is expected


async def test_it_asks_once_how_something_went(serve, wall):
    brain = await serve()
    await brain.tell("Remember that I have an interview tomorrow")
    wall.skip(120)
    assert not await brain.offer("follow_up")
    wall.set("2027-03-11 10:00")
    assert "interview" in (await brain.offer("follow_up"))["say"]
    wall.set("2027-03-12 10:00")
    assert not await brain.offer("follow_up")


@pytest.mark.parametrize(
    ("script", "expected"), [(says("Ahoy! [[ch: voice]]"), "Ahoy!"), ([500], "orning")]
)
async def test_a_model_words_it_and_later_knows_what_it_said(
    bench, serve, wall, script, expected
):
    model = await bench.model(script, says("Good."))
    brain = await serve(model.entry())
    wall.set("2027-03-10 09:30")
    assert expected in (said := (await brain.offer())["say"])
    await brain.tell("Fine, thanks")
    assert model.requests[-1].body["messages"][2]["content"] == said


async def test_a_doubt_is_asked_about_and_a_no_erases_it(serve, wall):
    brain = await serve()
    await brain.tell("I love sailing")
    wall.skip(60)
    assert "sailing" in (await brain.offer("doubt"))["say"]
    await brain.tell("No")
    assert not brain.chat.memory.household.everything
    assert "sailing" not in str(brain.chat.memory.recent("a"))
