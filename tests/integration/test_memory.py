"""The list of facts, the export and the usage sensors, against a real memory."""

import asyncio
from contextlib import AsyncExitStack

import pytest
from aiohttp import web
from homeassistant.components.homeassistant.exposed_entities import async_should_expose
from homeassistant.const import EVENT_STATE_CHANGED, MATCH_ALL
from homeassistant.core import Context, callback
from homeassistant.exceptions import (
    HomeAssistantError,
    ServiceValidationError,
    Unauthorized,
)
from homeassistant.helpers import issue_registry as ir
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.stackchan.const import DOMAIN
from custom_components.stackchan.diagnostics import async_get_config_entry_diagnostics
from custom_components.stackchan.memory import coordinator
from tests.memory.rig import opened

from .home import Device

INFO = {"id": "b" * 32, "version": "0.1.0", "stt_languages": ["en"], "voices": []}


async def info(_request):
    return web.json_response(INFO)


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


@pytest.fixture
async def start(home, tmp_path, monkeypatch):
    monkeypatch.setattr(coordinator, "SETTLE_SECONDS", 0)
    async with AsyncExitStack() as stack:

        async def start():
            rig = await stack.enter_async_context(
                opened(tmp_path, routes=[web.get("/info", info)], daily_tokens=1000)
            )
            form = await home.open_menu("brain")
            url = str(rig.http.make_url(""))
            entry = (await home.submit(form, url=url, token="t" * 32))["result"]
            stack.push_async_callback(
                home.hass.config_entries.async_unload, entry.entry_id
            )
            brain = Device(home.hass, None, entry)
            await until(lambda: brain.state("memory") == "0")
            return rig, brain

        yield start


async def items(brain):
    answer = await brain.call("memory", "get_items", response=True)
    return answer[brain.entities["memory"]]["items"]


async def test_facts_are_seen_corrected_and_erased(hass, start, caplog):
    rig, brain = await start()
    recorded = []  # As the recorder listens.
    hass.bus.async_listen(MATCH_ALL, callback(lambda e: recorded.append(str(e.data))))
    await rig.say("Remember that my doctor is Whitlock", speaker="Ann")
    await until(lambda: brain.state("memory") == "1")
    (item,) = await items(brain)
    assert (item["summary"], item["description"]) == ("my doctor is Whitlock", "Ann")

    await brain.call("memory", "add_item", item="The gate sticks")
    await brain.call(
        "memory", "update_item", item=item["uid"], rename="My doctor is Osei"
    )
    assert [each["summary"] for each in await items(brain)] == rig.facts[::-1]
    assert rig.facts == ["My doctor is Osei", "The gate sticks"]
    assert not rig.holds("whitlock")

    await brain.call(
        "memory", "update_item", item="The gate sticks", status="completed"
    )
    assert (brain.state("memory"), len(rig.facts)) == ("1", 2)
    diagnostics = await async_get_config_entry_diagnostics(hass, brain.entry)
    await brain.call("memory", "remove_completed_items")
    await brain.call("memory", "remove_item", item="My doctor is Osei")
    assert (await items(brain), rig.holds("osei"), rig.holds("sticks")) == (
        [],
        False,
        False,
    )
    seen = f"{recorded}{diagnostics}"
    assert "update_item" in seen
    assert not any(
        word in seen + caplog.text for word in ("Whitlock", "Osei", "sticks")
    )
    assert not async_should_expose(hass, "conversation", brain.entities["memory"])

    with pytest.raises(ServiceValidationError, match="500"):
        await brain.call("memory", "add_item", item="x" * 501)


async def test_export_and_erasure_are_for_admins(hass, start, hass_admin_user):
    rig, brain = await start()
    await rig.say("Remember that I row")
    member = await hass.auth.async_create_user("Member", group_ids=["system-users"])

    async def call(action, user, **data):
        return await hass.services.async_call(
            DOMAIN,
            action,
            {"device_id": brain.id, **data},
            blocking=True,
            context=Context(user_id=user.id),
            return_response=action == "export_memory",
        )

    member.is_owner = False
    for action in ("export_memory", "erase_memory"):
        with pytest.raises(Unauthorized):
            await call(action, member)
    assert await call("export_memory", hass_admin_user) == {
        brain.id: await rig.export()
    }
    with pytest.raises(ServiceValidationError, match="confirm"):
        await call("erase_memory", hass_admin_user)
    assert rig.facts == ["I row"]
    await call("erase_memory", hass_admin_user, confirm=True)
    assert (brain.state("memory"), rig.holds("I row")) == ("0", False)


async def test_sensors_change_only_with_their_figures(hass, start):
    rig, brain = await start()
    record = rig.memory.ledger.record
    record("chat", "big", input_tokens=600, output_tokens=50, cached_tokens=400)
    record("memory", "small", input_tokens=200, output_tokens=150)
    await until(lambda: brain.state("budget_spent") == "on")
    keys = ("tokens", "chat_tokens", "memory_tokens", "vision_tokens", "cache_hits")
    assert [brain.state(key) for key in keys] == ["1000", "650", "350", "0", "50"]
    assert [m["model"] for m in brain.attributes("tokens")["models"]] == [
        "big",
        "small",
    ]

    changes = async_capture_events(hass, EVENT_STATE_CHANGED)
    await rig.say("Hello")
    await rig.say("Remember that I row")
    await until(lambda: brain.state("memory") == "1")
    assert {event.data["entity_id"] for event in changes} == {brain.entities["memory"]}
    await rig.wait(days=1)
    await until(lambda: brain.state("tokens") == "0")


async def test_a_damaged_file_shows_in_repairs(hass, start, tmp_path):
    (tmp_path / "memory.sqlite3").write_text("not a database")
    _, brain = await start()
    issue_id = f"memory_unusable_{brain.entry.entry_id}"
    issue = ir.async_get(hass).async_get_issue(DOMAIN, issue_id)
    assert "restore the file" in issue.translation_placeholders["cause"]
    with pytest.raises(HomeAssistantError, match="restore the file"):
        await brain.call("memory", "add_item", item="I row")
