"""Vitals, mood and bond."""

import json
from dataclasses import astuple
from datetime import date, timedelta
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_server.life import vitals
from brain_server.life.bond import Bond, Stage
from brain_server.life.vitals import Conditions, Mood, Vitals
from custom_components.stackchan.brain import life as client
from tests.brain.chat_stand_ins import says

DRIFTS = st.tuples(
    st.floats(0, 1e9),
    st.builds(
        Conditions, st.integers(0, 23), st.floats(0, 1), st.booleans(), st.booleans()
    ),
)
EFFECTS = st.sampled_from([vitals.PAT, vitals.TALK, vitals.SHAKE]) | st.dictionaries(
    st.sampled_from(["energy", "stress", "cheer"]), st.floats(-0.9, 0.9)
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(DRIFTS | EFFECTS, max_size=40))
def test_vitals_stay_within_bounds_and_no_time_changes_nothing(events):
    state = Vitals()
    for event in events:
        state = state.feeling(event) if isinstance(event, dict) else state.after(*event)
        assert all(0 <= each <= 1 for each in astuple(state))
        assert astuple(state.after(0, Conditions(3))) == pytest.approx(astuple(state))


def test_a_mood_does_not_flicker_at_its_threshold():
    mood, levels = Mood.CALM, (0.21, 0.19, 0.21, 0.19, 0.24, 0.3)
    moods = [mood := Vitals(fullness=level).mood(mood) for level in levels]
    assert moods == ["calm", *["hungry"] * 4, "calm"]


async def live(brain, wall, minutes, **report):
    for _ in range(minutes // 2):
        wall.skip(2)
        shown = await brain.report(**report)
    return shown


async def test_real_things_move_the_mood_and_the_tone(bench, serve, wall):
    model = await bench.model(says("Hi."))
    brain = await serve(model.entry())
    assert (await brain("/life"))["mood"] == "calm"
    patted = await brain.report(pats=4)
    assert (patted["mood"], patted["face"]) == ("cheerful", "happy")
    await brain.tell("Hello")
    assert "cheerful" in model.requests[-1].message

    hungry = await live(brain, wall, 30, battery=8, charging=False)
    assert hungry["mood"] == "hungry"
    assert hungry["liveliness"] < 1 < patted["liveliness"]
    assert hungry["vitals"]["stress"] > patted["vitals"]["stress"]
    assert (await live(brain, wall, 10, battery=8, charging=True))["mood"] == "calm"

    wall.set("2027-03-10 02:00")
    assert (await brain("/life"))["mood"] == "sleepy"
    wall.set("2027-03-13 12:00")
    assert (await brain("/life"))["mood"] == "wistful"
    for _ in range(3):
        shaken = await brain.report(shaken=True)
    assert shaken["mood"] == "tense"


async def test_an_idle_day_has_few_moods(serve, wall):
    brain, moods = await serve(), []
    for _ in range(24 * 12):
        wall.skip(5)
        moods.append(brain.chat.life.show()["mood"])
    assert 2 <= len(list(groupby(moods))) <= 5


async def test_a_clock_that_jumps_either_way_does_no_harm(serve, wall):
    brain = await serve()
    for moment in ("2037-03-09 12:00", "2001-01-01 12:00", "2001-01-02 03:00"):
        wall.set(moment)
        shown = await brain.report(pats=1)
    assert shown["mood"] == "sleepy"


def test_a_bond_takes_days_however_much_is_said():
    bond, first, stages = Bond(), date(2027, 1, 1), []
    for day in range(366):
        for _ in range(30):
            bond.grow(first + timedelta(day), talk=True)
        stages.append(bond.stage)
    assert [stage for stage, _ in groupby(stages)] == list(Stage) == [*client.STAGES]
    assert stages[1] is Stage.NEW
    assert bond.milestones["days_365"] == "2028-01-01"
    assert {*bond.milestones, "first_pat"} == set(client.MILESTONES)
    assert list(Mood) == [*client.MOODS]


async def test_the_bond_survives_a_restart_and_shows_no_score(serve, wall):
    brain = await serve()
    for _ in range(3):
        await brain.report(pats=50)
        await brain.tell("Hello")
        wall.skip(24 * 60)
    shown = await (await serve())("/life")
    assert shown["bond"] == "acquainted"
    assert list(shown["milestones"]) == ["first_pat", "first_talk", "acquainted"]
    assert "points" not in json.dumps(shown)


async def test_a_newer_stored_life_is_left_alone(serve, caplog):
    brain = await serve()
    brain.chat.life._may_store = False  # noqa: SLF001 - as if another version had run
    await brain.chat.memory.state.put("life", 2, {"new": "shape"})
    await (await serve()).tell("Hello")
    assert (await serve()).chat.memory.state.get("life") == (2, {"new": "shape"})
    assert "Upgrade the brain" in caplog.text


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("How are you?", "daydreaming"),
        ("你在干什么？", "发呆"),
        ("元気ですか", "ぼんやり"),
    ],
)
async def test_with_no_model_it_tells_how_it_is(serve, wall, question, word):
    brain = await serve()
    wall.set("2027-03-09 14:10")
    assert word in await brain.tell(question)
    assert word not in await brain.tell(question, guest=True)
