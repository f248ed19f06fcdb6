"""Triggers and conditions, in real automations, on a virtual robot."""

import asyncio
import json
from pathlib import Path

import pytest
from homeassistant.helpers import condition, trigger
from homeassistant.helpers import device_registry as dr
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import async_mock_service

from custom_components import stackchan
from custom_components.stackchan.condition import CONDITIONS
from custom_components.stackchan.trigger import TRIGGERS

MINUTE = 60


@pytest.fixture
async def robot(clock, home):
    return await home.pair()


async def listen(hass, target, **options):
    """Return a function that takes the names of the triggers that fired since."""
    calls = async_mock_service(hass, "test", "fired")
    automations = [
        {
            "triggers": {
                "trigger": f"stackchan.{name}",
                "target": target,
                "options": options.get(name, {}),
            },
            "actions": {"action": "test.fired", "data": {"name": name}},
        }
        for name in options or TRIGGERS
    ]
    assert await async_setup_component(hass, "automation", {"automation": automations})

    async def fired():
        await asyncio.sleep(0.1)
        names = sorted(call.data["name"] for call in calls)
        calls.clear()
        return names

    return fired


async def holds(robot, name, **options):
    config = {
        "condition": f"stackchan.{name}",
        "target": {"device_id": robot.id},
        "options": options,
    }
    config = await condition.async_validate_condition_config(robot.hass, config)
    check = await condition.async_from_config(robot.hass, config)
    result = check.async_check()
    check.async_unload()
    return result


async def touch(robot, duration_ms=450):
    before = robot.state("touch")
    robot.robot.pat(duration_ms)
    await robot.until(lambda: robot.state("touch") != before)
    await asyncio.sleep(5)


async def test_an_afternoon_with_a_robot_that_cannot_see(hass, robot):
    fired = await listen(hass, {"device_id": robot.id})
    assert [name for name in CONDITIONS if await holds(robot, name)] == ["may_speak"]
    assert not await holds(robot, "sees_no_guest", behavior="all")

    await touch(robot)  # Whoever this is was there when Home Assistant started.
    assert await fired() == ["touched"]
    assert await holds(robot, "is_present")
    assert await holds(robot, "was_touched")
    assert not await holds(robot, "was_touched", within=2)

    await robot.select("scene_mode", "silent")
    await robot.say()
    assert await fired() == ["replied"]
    assert await holds(robot, "has_replied")
    assert not await holds(robot, "may_speak")

    await robot.call("force_guest", "turn_on")
    assert await holds(robot, "has_guest")
    await robot.call("force_guest", "turn_off")
    assert await fired() == ["guest_arrived", "guest_left"]

    await asyncio.sleep(20 * MINUTE)
    assert await fired() == ["fell_asleep"]
    assert await holds(robot, "is_asleep", **{"for": MINUTE})
    assert not await holds(robot, "is_asleep", **{"for": 10 * MINUTE})
    await touch(robot)
    assert await fired() == ["arrived", "touched", "woke_up"]


async def test_a_reload_and_an_outage_fire_nothing(hass, robot):
    await touch(robot)
    await robot.say()
    await robot.call("force_guest", "turn_on")
    await robot.call("sleep_after", "set_value", value=1)
    await asyncio.sleep(2 * MINUTE)
    assert robot.state("asleep") == "on"
    fired = await listen(hass, {"device_id": robot.id})

    await robot.reload()
    await robot.until(lambda: robot.state("connected") == "on")
    await robot.robot.reboot()
    await asyncio.sleep(20)

    assert robot.state("guest") == "on"
    assert await fired() == []


async def test_options_and_targets_choose_what_fires(hass, home, robot):
    other = await home.pair()
    dr.async_get(hass).async_update_device(robot.id, area_id="study")
    fired = await listen(
        hass,
        {"area_id": "study", "entity_id": robot.entities["face"]},
        touched={"kind": "stroke"},
        replied={"delivery": ["silent"]},
    )
    await touch(robot)
    await touch(other, 1500)
    await robot.say()
    assert await fired() == []
    await touch(robot, 1500)
    assert await fired() == ["touched"]


@pytest.mark.parametrize(
    ("story", "away_minutes", "expected"),
    [
        ("off 1 on", 0, ["arrived"]),
        ("off 1 on 1 off 9 on", 5, ["arrived", "left"]),
        ("1 on", 0, []),
        ("11 on", 0, ["arrived"]),
        ("11 on", 30, []),
        ("off 40 unknown 1 on", 30, ["arrived"]),
        ("on 40 unknown 1 on", 0, []),
        ("on unknown 1 off", 0, ["left"]),
        ("on 1 off unknown off", 0, ["left"]),
        ("on unavailable unknown 1 off", 0, []),
        ("off 40 unavailable on", 0, []),
        ("off 40 unavailable unknown 1 on", 0, []),
        ("on guest=on unknown 40 guest=off 1 on", 0, []),
        ("40 guest=off on", 0, []),
    ],
)
async def test_what_arrival_means(hass, robot, story, away_minutes, expected):
    """A story is states of Presence or Guest, with the minutes between them."""
    options = {"arrived": {"away_for": away_minutes * MINUTE}, "left": {}}
    fired = await listen(hass, {"device_id": robot.id}, **options)
    for step in story.split():
        if step.isdigit():
            await asyncio.sleep(int(step) * MINUTE)
        else:
            key, _, state = step.rpartition("=")
            hass.states.async_set(robot.entities[key or "presence"], state)
            await asyncio.sleep(0)
    assert await fired() == expected


async def test_the_editor_can_describe_each_in_every_language(hass, factory):
    described = {
        "triggers": (TRIGGERS, await trigger.async_get_all_descriptions(hass)),
        "conditions": (CONDITIONS, await condition.async_get_all_descriptions(hass)),
    }
    files = list(Path(stackchan.__file__).with_name("translations").glob("*.json"))
    assert len(files) == 3
    for file in files:
        words = json.loads(file.read_text())
        for kind, (names, descriptions) in described.items():
            for name in names:
                fields = descriptions[f"stackchan.{name}"]["fields"]
                assert words[kind][name].get("fields", {}).keys() == fields.keys()
