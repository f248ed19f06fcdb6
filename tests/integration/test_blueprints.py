"""Each blueprint, imported as a user would and fired at a virtual robot."""

import asyncio
import json
import re
import shutil
from pathlib import Path

import aiohttp
import pytest
from homeassistant.components import notify
from homeassistant.core import CoreState
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import MockConfigEntry
from yarl import URL

from .bot_api import BotApi

ROOT = Path(__file__).parents[2]
BLUEPRINTS = ROOT / "blueprints"
MINUTE = 60
MY_CHAT, FAMILY_CHAT, OTHER_GROUP, STRANGER = 1001, 1002, -2001, 3001
# Each would change if it were read as a template, a number, a list or markup.
AWKWARD = ["{{ 6 * 7 }}", "1.50", "None", "[1,2]", 'a_b *c <b> it\'s "d" \\n 好']


@pytest.fixture
async def robot(clock, home):
    return await home.pair()


@pytest.fixture
async def use(hass, robot):
    shutil.copytree(BLUEPRINTS, hass.config.path("blueprints"))

    async def use(name, **inputs):
        blueprint = {
            "path": f"stackchan/{name}.yaml",
            "input": {"robot": robot.id} | inputs,
        }
        config = {"automation": {"alias": "Mine", "use_blueprint": blueprint}}
        assert await async_setup_component(hass, "scene", {})
        assert await async_setup_component(hass, "automation", config)
        await hass.async_block_till_done()
        assert hass.states.get("automation.mine").state == "on"

    return use


@pytest.fixture
def change(hass):
    async def change(entity_id, *states, wait=1, **attributes):
        for state in states:
            hass.states.async_set(entity_id, state, attributes)
            await asyncio.sleep(wait)

    return change


@pytest.fixture
async def telegram(hass, robot, aiohttp_server):
    api = BotApi()
    server = await aiohttp_server(api.app)
    entry = MockConfigEntry(
        domain="telegram_bot",
        minor_version=3,
        data={
            "platform": "polling",
            "api_key": "42:made-up",
            "api_endpoint": f"http://127.0.0.1:{server.port}",
        },
        options={"parse_mode": "markdown"},
        subentries_data=[
            {
                "data": {"chat_id": chat},
                "subentry_type": "allowed_chat_ids",
                "title": f"Chat {chat}",
                "unique_id": str(chat),
            }
            for chat in (MY_CHAT, FAMILY_CHAT)
        ],
    )
    entry.add_to_hass(hass)
    assert await hass.config_entries.async_setup(entry.entry_id)
    yield api
    await hass.config_entries.async_unload(entry.entry_id)
    await server.close()


def test_each_blueprint_has_an_import_link():
    manifest = ROOT / "custom_components" / "stackchan" / "manifest.json"
    repository = json.loads(manifest.read_text())["documentation"]
    page = (ROOT / "docs" / "automations.md").read_text()
    links = re.findall(
        r"https://my\.home-assistant\.io/redirect/blueprint_import/\S+", page
    )
    assert {URL(link).query["blueprint_url"] for link in links} == {
        f"{repository}/blob/main/{path.relative_to(ROOT)}"
        for path in BLUEPRINTS.rglob("*.yaml")
    }


async def test_scene_mode_follows_meetings_and_zones(robot, use, change):
    await change("calendar.work", "off")
    await change("zone.office", "0", persons=[])
    await robot.select("scene_mode", "quiet")
    await use(
        "scene_mode",
        busy=["calendar.work"],
        people=["person.me"],
        zones=["zone.office"],
    )

    await change("zone.office", "1", persons=["person.other"])
    assert robot.state("scene_mode") == "quiet"
    await change("calendar.work", "on", "unavailable", "on")
    assert robot.state("scene_mode") == "silent"
    await change("zone.office", "1", persons=["person.me"])
    await change("calendar.work", "off")
    assert robot.state("scene_mode") == "silent"
    await change("zone.office", "0", persons=[])
    assert robot.state("scene_mode") == "quiet"

    await change("calendar.work", "on")
    await robot.select("scene_mode", "auto")
    await change("calendar.work", "off")
    assert robot.state("scene_mode") == "auto"

    for chosen in ("off", "silent"):
        await robot.select("scene_mode", chosen)
        for state in ("unavailable", "off", "on", "off"):
            await change("calendar.work", state)
            assert robot.state("scene_mode") == chosen


@pytest.mark.parametrize(
    ("at_start", "after"), [("silent", "auto"), ("quiet", "quiet")]
)
async def test_scene_mode_ends_after_a_restart(
    hass, robot, use, change, at_start, after
):
    await change("schedule.night", "on")
    await robot.select("scene_mode", at_start)
    hass.set_state(CoreState.not_running)
    await use("scene_mode", busy=["schedule.night"], usual_mode="auto")
    await hass.async_start()
    await asyncio.sleep(1)
    assert robot.state("scene_mode") == "silent"
    await change("schedule.night", "off")
    assert robot.state("scene_mode") == after


async def test_scene_mode_loosens_only_as_a_period_begins(hass, robot, use, change):
    await change("schedule.day", "on")
    await change("zone.office", "0", persons=[])
    await robot.select("scene_mode", "silent")
    hass.set_state(CoreState.not_running)
    await use(
        "scene_mode", scene_mode="voice", busy=["schedule.day"], zones=["zone.office"]
    )
    await hass.async_start()
    await change("zone.office", "1", persons=["person.other"])
    for state in ("unavailable", "on", "off"):
        await change("schedule.day", state)
        assert robot.state("scene_mode") == "silent"
    await change("schedule.day", "on")
    assert robot.state("scene_mode") == "voice"


async def test_a_meeting_outlasts_its_calendars_outage(robot, use, change):
    await change("calendar.work", "off")
    await change("zone.office", "0", persons=[])
    await use("scene_mode", busy=["calendar.work"], zones=["zone.office"])
    await change("calendar.work", "on", "unavailable")
    await change("zone.office", "1", persons=["person.other"])
    assert robot.state("scene_mode") == "silent"
    await change("calendar.work", "off")
    assert robot.state("scene_mode") == "voice"


async def test_greeting_needs_an_absence(home, robot, use):
    await use("greet_on_arrival", away_for={"minutes": 10})
    for minutes, expected in ((1, []), (16, ["Welcome back!"])):
        await asyncio.sleep(minutes * MINUTE)
        robot.robot.pat(450)
        await asyncio.sleep(10)
        assert home.voice.texts == expected


@pytest.mark.parametrize(
    ("doorbell", "noise", "rings"),
    [
        (
            "event.door",
            ["unknown", "unavailable", "14:00", "unknown"],
            ["14:01", "14:02"],
        ),
        (
            "binary_sensor.door",
            ["on", "unavailable", "on", "unknown", "on", "off"],
            ["on"],
        ),
    ],
)
async def test_doorbell(home, use, change, doorbell, noise, rings):
    await use("doorbell", doorbell=doorbell)
    await change(doorbell, *noise)
    assert home.voice.texts == []
    await change(doorbell, *rings, wait=3)
    await asyncio.sleep(15)
    assert home.voice.texts == ["Someone is at the door."]


async def test_laundry_sits_out_a_pause(home, use, change):
    await change("sensor.washer", "0")
    await use("laundry", power="sensor.washer", idle_for={"minutes": 2})
    await change("sensor.washer", "unavailable", "0", "40")
    await change("sensor.washer", "0", wait=3 * MINUTE)
    await change("sensor.washer", "900", "2", "300", wait=70)
    assert home.voice.texts == []
    await change("sensor.washer", "1", wait=3 * MINUTE)
    assert home.voice.texts == ["The laundry is done."]


async def test_message_waits_until_i_am_back(home, robot, use, change):
    when = [{"trigger": "state", "entity_id": "binary_sensor.post", "to": "on"}]
    await use("tell_me_when_back", when=when, message="The post has come.")
    await change("binary_sensor.post", "off", "on", wait=MINUTE)
    assert home.voice.texts == []
    robot.robot.pat(450)
    await robot.until(lambda: home.voice.texts == ["The post has come."])


class Phone(notify.NotifyEntity):
    _attr_name = "phone"

    def __init__(self):
        self.messages = []

    async def async_send_message(self, message, title=None):
        self.messages.append(message)


async def say_aloud_and_silently(robot):
    await robot.say("Heard in the room.")
    await robot.select("scene_mode", "silent")
    for text in AWKWARD:
        await robot.say(text)
        await asyncio.sleep(1)


async def test_silent_replies_reach_the_phone_as_written(hass, robot, use):
    await hass.data[notify.DATA_COMPONENT].async_add_entities([phone := Phone()])
    await use("silent_replies", phone=phone.entity_id)
    await say_aloud_and_silently(robot)
    assert phone.messages == AWKWARD


async def test_silent_replies_reach_telegram_as_plain_text(hass, robot, use, telegram):
    chat = er.async_get(hass).async_get_entity_id(
        "notify", "telegram_bot", f"42_{MY_CHAT}"
    )
    await use("silent_replies", phone=chat)
    await say_aloud_and_silently(robot)
    await robot.until(lambda: len(telegram.sent) == len(AWKWARD))
    assert [each["text"] for each in telegram.sent] == AWKWARD
    assert not any("parse_mode" in each for each in telegram.sent)


async def test_job_webhook(hass, home, robot, use):
    other = await home.pair()
    assert await async_setup_component(hass, "webhook", {})
    await use("job_webhook", webhook_id="long-and-random")
    assert hass.data["webhook"]["long-and-random"].local_only

    async with aiohttp.ClientSession() as session:

        async def post(**body):
            await session.post(f"{home.url}/api/webhook/long-and-random", **body)
            await asyncio.sleep(1)
            return robot.state("tasks")

        assert await post(json=["working"]) == "idle"
        assert await post(json={"state": "{{ 'working' }}"}) == "idle"
        assert await post(json={"state": "working", "device_id": other.id}) == "working"
        assert other.state("tasks") == "idle"
        assert await post(data={"state": "Waiting", "job": "7"}) == "waiting"
        assert await post(json={"state": "cancelled", "job": 7}) == "working"
        assert await post(json={"state": "done", "message": "It failed"}) == "idle"
        assert robot.robot.face == "sad"


async def test_telegram_chat(home, robot, use, telegram):
    await use("telegram_chat", chat_ids=[f" {MY_CHAT}"], apology="Sorry.")

    async def ask(text, replies=1, **options):
        telegram.sent.clear()
        number = telegram.write(MY_CHAT, text, **options)
        await robot.until(lambda: len(telegram.sent) >= replies, timeout=60)
        for each in telegram.sent:
            assert each["chat_id"] == str(MY_CHAT)
            assert json.loads(each["reply_parameters"])["message_id"] == number
            assert "parse_mode" not in each
        return "".join(each["text"] for each in telegram.sent)

    telegram.write(STRANGER, "Let me in")
    telegram.write(FAMILY_CHAT, "The bot allows me, and the blueprint does not")
    telegram.write(OTHER_GROUP, "An allowed user in another group", user_id=MY_CHAT)
    for text in AWKWARD:
        home.agent.replies.append([text])
        assert await ask(text) == text
    assert await ask("Sent last night", age_seconds=8 * 3600) == "Sorry."
    assert await ask("Too long. " * 300) == "Sorry."
    assert [request.text for request in home.agent.requests] == AWKWARD

    home.agent.replies.append([long_reply := "𠮷" * 3000])
    assert await ask("Tell me everything", replies=2) == long_reply
    assert home.voice.texts == []
    await ask("Silent mode")
    assert robot.state("scene_mode") == "silent"

    telegram.write(MY_CHAT, "/garage open")
    await ask("/quiet")
    await ask("/led@robot_bot off")
    assert (robot.state("scene_mode"), robot.state("led_mode")) == ("quiet", "off")
    assert "/garage" not in str(home.agent.requests)
