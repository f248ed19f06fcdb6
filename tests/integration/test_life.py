"""The inner life as a household sees it, with a real brain and stand-in services."""

import asyncio
import json

import aiohttp
import pytest
from homeassistant.components import conversation
from homeassistant.core import Context
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import issue_registry as ir

from brain_server.chat.tokens import count_json
from custom_components.stackchan.brain.life import LifeClient
from custom_components.stackchan.brain_coordinator import linked_brain
from custom_components.stackchan.const import DOMAIN
from custom_components.stackchan.relay import async_answer_brain
from tests.brain.large_home import DEVICES
from tests.brain.process import run_brain
from tests.stand_ins.process import run_stand_ins

from .house import House
from .test_brain_voice import ROLES, link, until_replied

QUICK = {"stt_seconds": 0, "first_token_seconds": 0, "tts_seconds": 0}


@pytest.fixture(scope="module")
def services():
    with run_stand_ins() as services:
        yield services


@pytest.fixture(scope="module")
def brain(tmp_path_factory, services):
    config = services.config(*ROLES)
    with run_brain(tmp_path_factory.mktemp("brain"), config) as brain:
        yield brain


@pytest.fixture
async def robot(home, brain, mcp):
    return await link(home, brain, mcp)


def of_brain(hass, key):
    entry_id = linked_brain(hass).config_entry.entry_id
    entities = er.async_entries_for_config_entry(er.async_get(hass), entry_id)
    [entity_id] = (each.entity_id for each in entities if each.translation_key == key)
    return hass.states.get(entity_id)


async def through(robot, text):
    agent = of_brain(robot.hass, "conversation").entity_id
    result = await conversation.async_converse(
        robot.hass, text, None, Context(), "en", agent, robot.id
    )
    return result.response.speech["plain"]["speech"]


async def test_pats_cheer_it_up_and_a_broken_routine_is_a_repair(hass, brain, robot):
    await robot.until(lambda: of_brain(hass, "bond").state == "new")
    for _ in range(3):
        before = robot.state("touch")
        while robot.state("touch") == before:  # The firmware ignores quick repeats.
            robot.robot.pat(450)
            await asyncio.sleep(0.6)
    await robot.until(lambda: of_brain(hass, "mood").state == "cheerful")
    assert of_brain(hass, "milestone").attributes["event_type"] == "first_pat"
    assert robot.entry.runtime_data.reflexes.liveliness > 1

    (file := brain.folder / "routines" / "nap.toml").write_text('start = "noon"')
    await asyncio.to_thread(brain.wait_for_log, "nap.toml")
    await linked_brain(hass).life.async_refresh()
    [issue] = (
        each for each in ir.async_get(hass).issues.values() if each.domain == DOMAIN
    )
    assert "nap.toml: start: use" in issue.translation_placeholders["problems"]
    file.unlink()


async def test_the_agent_knows_the_audience_of_its_robot(services, robot):
    async def prompt(text):
        await services.script(**QUICK, reply="Fine.")
        assert await through(robot, text) == "Fine."
        return json.dumps((await services.requests())["chat"])

    await prompt("We hid the key in the teapot")
    await robot.call("force_guest", "turn_on")
    assert "teapot" not in await prompt("Where is the key?")
    await robot.call("force_guest", "turn_off")
    await robot.call("child_safe", "turn_on")
    assert "teapot" in (asked := await prompt("Which key was it?"))
    assert "talking to a child" in asked
    assert "Where is the key" not in asked

    await services.script(reply="In the teapot.", first_token_seconds=1)
    answer = asyncio.create_task(through(robot, "Say where"))
    while not (await services.requests())["chat"]:  # noqa: ASYNC110 - another process
        await asyncio.sleep(0.02)
    await robot.call("force_guest", "turn_on")
    assert await answer == "Let's come back to that later."


async def test_a_voice_turn_knows_the_audience_of_its_robot(
    hass, brain, services, robot
):
    async def prompt():
        await services.script(**QUICK, reply="Fine.")
        await http.post("/voice-turn", json={"text": "Well?", "deviceId": robot.id})
        return json.dumps((await services.requests())["chat"])

    async with aiohttp.ClientSession(brain.url, headers=brain.headers) as http:
        await http.post("/memory/home/facts", json={"text": "The safe is in the loft"})
        assert "safe is in" in await prompt()
        await robot.call("force_guest", "turn_on")
        assert "safe is in" not in await prompt()
        await http.delete("/memory/home")
    assert not (await async_answer_brain(hass, "scene.get", {"robot": "x"}))["guest"]


async def test_a_guest_cuts_a_spoken_reply_short(services, robot):
    reply = "The key is in the teapot. " * 12
    await services.script(**QUICK, reply=reply, tokens_per_second=2000)
    speaker = robot.robot.speaker
    await robot.ask()
    await robot.until(lambda: speaker.frames_received > 10, timeout=15)
    await robot.call("force_guest", "turn_on")
    sent = speaker.frames_received
    await robot.until_hung_up()
    assert speaker.frames_received - sent < 12
    assert "teapot" not in str(robot.attributes("reply"))


async def test_a_home_of_500_devices_fits(hass, services, robot):
    house = House(hass)
    for name, domain, _ in DEVICES:
        house.add(domain, name, "off")
    await services.script(**QUICK, reply="No.", tool="homeassistant__GetLiveContext")
    await through(robot, "I wonder about that loft fan in the west")
    first, second = (await services.requests())["chat"]
    assert "may be meant: West loft fan (fan" in first[-1]["content"]
    assert "Live Context" not in first[0]["content"]
    assert count_json(second) < 5000


async def test_it_reaches_out_only_when_switched_on_and_allowed(
    hass, home, brain, services, clock, robot, monkeypatch
):
    clock.leaping = False
    offers = []

    async def reach_out(offer):
        offers.append(offer)
        return "Welcome back!"

    # The brain's own choice of moment has its tests in tests/life.
    monkeypatch.setattr(linked_brain(hass).life.client, "reach_out", reach_out)
    await services.script(**QUICK)
    options = hass.config_entries.options
    menu = await options.async_init(robot.entry.entry_id)
    await options.async_configure(menu["flow_id"], {"next_step_id": "reaching_out"})
    await options.async_configure(
        menu["flow_id"], {"occasions": ["welcome"], "quota": 2.0}
    )

    async def after_a_report():
        life = linked_brain(hass).life
        reported = asyncio.Event()
        stop = life.async_add_listener(reported.set)
        await robot.call("child_safe", "turn_off")
        await asyncio.wait_for(reported.wait(), 10)
        stop()
        await asyncio.sleep(0.05)
        return offers

    assert robot.state("reach_out") == "off"
    assert not await after_a_report()
    await robot.select("scene_mode", "off")
    await robot.call("reach_out", "turn_on")
    assert not await after_a_report()
    await robot.call("force_guest", "turn_on")
    await robot.select("scene_mode", "voice")
    assert not await after_a_report()
    clock.set("2027-03-10 03:00")
    await robot.call("force_guest", "turn_off")
    assert not await after_a_report()

    clock.set("2027-03-10 15:00")
    replied = asyncio.create_task(until_replied(robot))
    await robot.select("led_mode", "on")
    await after_a_report()
    assert (await replied)["text"] == "Welcome back!"
    [offer] = await after_a_report()
    assert (offer["occasions"], offer["quota"]) == (["welcome"], 2)
    assert await LifeClient.reach_out(linked_brain(hass).life.client, offer) is None
    await robot.reload()
    assert robot.state("reach_out") == "on"
