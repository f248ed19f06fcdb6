"""Routines, and the files that describe them."""

from collections import Counter
from datetime import UTC, datetime, time, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_server.life import service
from brain_server.life.routine_files import RoutineFolder
from brain_server.life.routines import DAYS, GRACE, Agenda, Routine, Step
from tests.brain.chat_stand_ins import eventually

TEA = """\
start = "12:00"
[[step]]
doing = "making tea"
minutes = 10
cheer = 0.9
tell = "The tea was imaginary."
[[step]]
doing = { ja = "お茶の時間", en = "sipping" }
minutes = 10
"""
STEPS = st.builds(Step, st.just({}), st.integers(1, 200), st.just({}), st.just({}))
PLANS = st.tuples(
    st.builds(time, st.integers(0, 23), st.integers(0, 59)),
    st.frozensets(st.sampled_from(DAYS), min_size=4),
    st.lists(STEPS, min_size=1, max_size=3).map(tuple),
)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(PLANS, min_size=1, max_size=3), st.sets(st.integers(0, 71)))
def test_no_minute_is_lost_or_repeated_however_it_is_interrupted(plans, interruptions):
    routines = {str(n): Routine(str(n), *plan) for n, plan in enumerate(plans)}
    agenda, done = Agenda(), Counter()
    for minute in range(36 * 60):
        now = datetime(2027, 3, 9, tzinfo=UTC) + timedelta(minutes=minute)
        activity = agenda.current(routines.values(), now)
        if activity and minute // 30 not in interruptions:
            routine = routines[activity.routine]
            start = datetime.fromisoformat(f"{activity.day} {routine.start}Z")
            assert start <= now < start + timedelta(minutes=routine.minutes) + GRACE
            assert DAYS[start.weekday()] in routine.days
            assert activity.minutes_done == done[routine.name, start] < routine.minutes
            agenda.work_on(activity)
            done[routine.name, start] += 1


@pytest.fixture
def folder(bench):
    (folder := bench.folder / "routines").mkdir()
    (folder / "tea.toml").write_text(TEA)
    return folder


async def doing(brain):
    return ((await brain("/life"))["doing"] or {}).get("en")


async def test_a_routine_waits_for_talk_and_goes_on_after_a_restart(
    folder, serve, wall
):
    brain = await serve()
    wall.skip(5)
    for _ in range(30):
        await brain.report(talked=True)
        wall.skip(1)
    brain = await serve()
    assert await doing(brain) == "making tea"
    wall.skip(7)
    assert await doing(brain) == "sipping"
    assert (await brain("/life"))["mood"] == "cheerful"
    wall.skip(10)
    assert await doing(brain) is None
    assert (await brain.tell("How was your day?")).endswith("The tea was imaginary.")


async def test_a_later_routine_interrupts_and_the_first_resumes(folder, serve, wall):
    (folder / "bell.toml").write_text(
        'start = 12:05:00\ndays = ["Tue"]\n[[step]]\ndoing = "ringing"\nminutes = 30'
    )
    brain, seen = await serve(), []
    for minutes in (4, 2, 30, 5):
        wall.skip(minutes)
        seen.append(await doing(brain))
    assert seen == ["making tea", "ringing", "making tea", "sipping"]


async def test_edits_are_taken_up_and_a_mistake_keeps_the_last_good_version(
    folder, serve, monkeypatch, caplog
):
    monkeypatch.setattr(service, "RELOAD_SECONDS", 0.01)
    show = (await serve()).chat.life.show
    (folder / "tea.toml").write_text(TEA.replace("= 10", '= "ten"', 1))
    await eventually(lambda: "step[0].minutes" in str(show()["problems"]))
    assert "tea.toml: step[0].minutes: use a whole number" in caplog.text
    assert show()["doing"] == {"en": "making tea"}
    (folder / "tea.toml").write_text(TEA.replace("tea", "coffee"), "utf-8-sig")
    await eventually(lambda: show()["doing"] == {"en": "making coffee"})
    await eventually(lambda: not show()["problems"])
    (folder / "tea.toml").unlink()
    await eventually(lambda: show()["doing"] is None)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"12:00"', '"25:00"', "start: use a 24-hour time"),
        ('"12:00"', '"7 pm"', "start: use a 24-hour time"),
        ("start", "strat", "strat: no such key"),
        ("start", 'days = ["monday"]\nstart', "use a list of some of mon"),
        ("start", "version = 2\nstart", "version: this brain reads version 1"),
        ("0.9", "9", "step[0].cheer: use a number"),
        ("0.9", "nan", "step[0].cheer: use a number"),
        ("= 10", "= true", "step[0].minutes"),
        ('"making tea"', '" "', "step[0].doing"),
        ("ja =", "japanese =", "step[1].doing"),
        ('"making tea"', "making tea", "not valid TOML"),
        (TEA, "", "add a [[step]]"),
        pytest.param(TEA, "#" * 70_000, "65536 bytes at most", id="large"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(folder, old, new, message):
    (folder / "tea.toml").write_text(TEA.replace(old, new))
    routines = RoutineFolder(folder)
    routines.reload()
    [problem] = routines.problems
    assert "tea.toml" in problem
    assert message in problem
    assert not routines.routines


def test_the_examples_are_given_once(tmp_path):
    routines = RoutineFolder(tmp_path / "routines")
    routines.furnish()
    (tmp_path / "routines" / "morning.toml").unlink()
    routines.furnish()
    routines.reload()
    assert [each.name for each in routines.routines] == ["afternoon", "evening"]
    assert not routines.problems
