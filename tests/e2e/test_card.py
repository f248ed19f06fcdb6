"""The card in Chromium, and the triggers and blueprints, on a real Home Assistant.

One test, because a start costs more than all its steps. Pictures go to `tmp_path`.
"""

import asyncio
import os
import re
import shutil
from pathlib import Path

import aiohttp
import pytest
from playwright.async_api import async_playwright, expect
from yarl import URL

from simulator import Firmware
from tests.brain.process import run_brain
from tests.stand_ins.process import run_stand_ins

from .evidence import complaints
from .home import bare_home_assistant, paired_robot

ROOT = Path(__file__).parents[2]
BLUEPRINTS = ROOT / "blueprints"
CARD = "custom:stackchan-card"
ENTRIES = "/api/config/config_entries/entry"
# This Home Assistant has neither ears nor a voice.
NO_VOICE = re.compile("has no text-to-speech|does not support speech-to-text")
MARKUP = "<img src=x onerror=alert(1)>"
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 360, "height": 760}


@pytest.fixture
async def page():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=os.environ["STACKCHAN_CHROMIUM"],
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        page = await browser.new_page(service_workers="block", viewport=DESKTOP)
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        yield page
        await browser.close()


async def show(api, *cards):
    sections = [{"type": "grid", "cards": [{"type": CARD} | card]} for card in cards]
    config = {"views": [{"type": "sections", "sections": sections}]}
    await api.command("lovelace/config/save", url_path="my-robots", config=config)


async def test_card_and_automations(tmp_path, page):
    hosts, errors = set(), []
    page.on("request", lambda request: hosts.add(URL(request.url).host))
    page.on("pageerror", lambda error: errors.append(f"{error} {error.stack}"))
    async with (
        bare_home_assistant(tmp_path) as hass,
        paired_robot(hass.api, Firmware.MCP, 1) as (robot, device),
        paired_robot(hass.api, Firmware.FACTORY, 2) as (_, factory),
    ):
        api = hass.api
        await api.command("lovelace/dashboards/create", url_path="my-robots", title="R")
        await show(api, {"device_id": device.id}, {"device_id": factory.id})
        await page.goto(f"{api.url}/my-robots")
        card, factory_card = (page.locator("stackchan-card").nth(i) for i in (0, 1))

        await mirrors_the_robot(api, card, robot, device)
        await expect(factory_card.locator(".screen svg")).to_be_visible()
        await expect(factory_card).to_contain_text("Standing by")
        await page.screenshot(path=tmp_path / "desktop.png")
        await works_by_pointer(page, card, robot)
        await works_by_keyboard(api, page, card, device)
        await automations_run(hass, device)
        await shows_a_brain_while_there_is_one(api, card, tmp_path)
        await fits_a_dark_phone_in_each_language(page, card, tmp_path)
        await copes_with_losses(api, page, factory_card, factory)
        # The card picker asks for outside pictures of its own, which go nowhere.
        assert hosts - {None} == {"127.0.0.1"}
        await is_added_in_the_editor(page, tmp_path)
        await robot.power_off()
        await expect(card.locator(".status")).to_have_text("Offline")
        await expect(card.get_by_role("button", name="Look ahead")).to_be_disabled()
        await page.screenshot(path=tmp_path / "offline.png")

    assert [error for error in errors if "stackchan" in error] == []
    assert [each for each in complaints(hass.log) if not NO_VOICE.search(each)] == []


async def mirrors_the_robot(api, card, robot, device):
    await expect(card.get_by_role("img", name="A calm face")).to_be_visible()
    await expect(card.locator(".frames")).to_be_visible()
    await api.call("stackchan.express", device_id=device.id, face="happy", duration=600)
    await expect(card.get_by_role("img", name="A happy face")).to_be_visible()
    leds = device.entities["leds"]
    await api.call(
        "light.turn_on", entity_id=leds, rgb_color=[255, 0, 128], brightness=255
    )
    lit = card.locator('.strip i[style*="255 0 128"]')
    await expect(lit).to_have_count(12)
    await expect(card).to_contain_text("Cannot see guests")
    robot.pat(450)
    await expect(card).to_contain_text("Someone is here")


async def works_by_pointer(page, card, robot):
    box = await card.locator(".pad").bounding_box()
    await page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    await page.mouse.down()
    await page.mouse.move(box["x"] + box["width"] + 50, box["y"] - 50)
    await page.mouse.up()
    await robot.until(lambda: robot.yaw < -85 and robot.pitch > 80, 60)
    await card.get_by_role("button", name="Look ahead").click()
    await robot.until(lambda: abs(robot.yaw) < 5, 60)

    box = card.get_by_role("textbox", name="Say something")
    await box.fill("Hello")
    await card.get_by_role("button", name="Say it").click()
    await expect(card.locator(".failed")).to_contain_text(NO_VOICE)
    await expect(box).to_have_value("Hello")
    await box.clear()


async def works_by_keyboard(api, page, card, device):
    async def press(*keys):
        for key in keys:
            await page.keyboard.press(key)

    await card.get_by_role("radio", name="Voice").focus()
    await press("ArrowRight")
    await api.wait_for_state(device.entities["scene_mode"], "quiet")
    await press("ArrowRight")
    await api.wait_for_state(device.entities["scene_mode"], "silent")
    await press("Tab")
    await expect(card.get_by_role("slider", name="Turn the head")).to_be_focused()
    await press("ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowUp")
    await api.wait_for_state(device.entities["head_yaw"], "15")
    await api.wait_for_state(device.entities["head_pitch"], "50")
    await press("Tab", "Tab", "Tab", "Space")
    await api.wait_for_state(device.entities["privacy"], "on")
    await expect(card.get_by_role("switch", name="Privacy")).to_be_checked()
    await press("Tab")
    await page.keyboard.type("Tea is ready")
    await press("Enter")
    await expect(card.get_by_role("status")).to_contain_text("without a sound")
    reply = await api.state(device.entities["reply"])
    assert reply["attributes"]["text"] == "Tea is ready"


async def automations_run(hass, device):
    """The newest Home Assistant takes each blueprint, and runs a trigger."""
    api, target = hass.api, {"device_id": device.id}
    await asyncio.to_thread(
        shutil.copytree, BLUEPRINTS, hass.config / "blueprints", dirs_exist_ok=True
    )
    inputs = {
        "doorbell": {"doorbell": "event.door"},
        "greet_on_arrival": {},
        "job_webhook": {"webhook_id": "long-and-random"},
        "laundry": {"power": "sensor.washer"},
        "scene_mode": {"busy": ["input_boolean.lamp_relay"], "scene_mode": "off"},
        "silent_replies": {"phone": "notify.phone"},
        "telegram_chat": {"chat_ids": ["1"]},
        "tell_me_when_back": {
            "when": [{"trigger": "sun", "event": "sunset"}],
            "message": "Hi",
        },
    }
    automations = {
        path.stem: {
            "use_blueprint": {
                "path": f"stackchan/{path.name}",
                "input": {"robot": device.id} | inputs[path.stem],
            }
        }
        for path in BLUEPRINTS.rglob("*.yaml")
    }
    automations["guest"] = {
        "triggers": [{"trigger": "stackchan.guest_arrived", "target": target}],
        "conditions": [
            {"condition": "stackchan.has_guest", "target": target},
            {"condition": "stackchan.has_replied", "target": target},
        ],
        "actions": [{"action": "light.turn_on", "entity_id": "light.desk_lamp"}],
    }
    for name, config in automations.items():
        path = f"/api/config/automation/config/{name}"
        await api.request("POST", path, {"alias": name} | config)
        await api.wait_for_state(f"automation.{name}", "on")

    await api.call("switch.turn_on", entity_id=device.entities["force_guest"])
    await api.wait_for_state(device.entities["scene_mode"], "off")
    await api.call("light.turn_off", entity_id="light.desk_lamp")
    await api.wait_for_state(device.entities["scene_mode"], "silent")

    async with aiohttp.ClientSession() as stranger:
        hook = f"{api.url}/api/webhook/long-and-random"
        assert (await stranger.post(hook, json={"state": "waiting"})).ok
    await api.wait_for_state(device.entities["tasks"], "waiting")


async def shows_a_brain_while_there_is_one(api, card, folder):
    bond = card.get_by_role("button", name="Bond")
    await expect(bond).to_be_hidden()
    with (
        run_stand_ins() as services,
        run_brain(folder / "brain", services.config("stt", "chat", "tts")) as brain,
    ):
        form = await api.open_flow("brain")
        added = await api.submit(form, url=brain.url, token=brain.token)
        await expect(bond).to_contain_text("Just met")
        await expect(card.get_by_role("button", name="Mood")).to_be_visible()
        await api.request("DELETE", f"{ENTRIES}/{added['result']['entry_id']}")
    await expect(bond).to_be_hidden()


async def fits_a_dark_phone_in_each_language(page, card, folder):
    await page.set_viewport_size(PHONE)
    await page.emulate_media(color_scheme="dark")
    for language, privacy, mode in (
        ("ja", "プライバシー", "無音"),
        ("zh-Hans", "隐私模式", "静音"),
        ("en", "Privacy", "Silent"),
    ):
        await page.locator("home-assistant").evaluate(
            "(app, detail) => app.dispatchEvent("
            "new CustomEvent('hass-language-select', { detail }))",
            language,
        )
        await expect(card.get_by_role("switch", name=privacy)).to_be_checked()
        await expect(card.get_by_role("radio", name=mode)).to_be_checked()
        cut_off = await card.locator("span, small").evaluate_all(
            "all => all.filter(e => e.scrollWidth > e.clientWidth)"
            ".map(e => e.innerText)"
        )
        assert cut_off == []
        await card.screenshot(path=folder / f"phone-{language}.png")
    await page.set_viewport_size(DESKTOP)


async def copes_with_losses(api, page, card, device):
    await api.command(
        "config/device_registry/update", device_id=device.id, name_by_user=MARKUP
    )
    await expect(card.get_by_role("heading")).to_have_text(MARKUP)
    await api.command(
        "config/entity_registry/update",
        entity_id=device.entities["privacy"],
        disabled_by="user",
    )
    await expect(card.get_by_role("switch")).to_be_hidden()
    await expect(card.get_by_role("radio", name="Voice")).to_be_checked()

    entity = await api.command(
        "config/entity_registry/get", entity_id=device.entities["scene_mode"]
    )
    entry_id = entity["config_entry_id"]
    await api.command("config_entries/disable", entry_id=entry_id, disabled_by="user")
    await expect(card.locator(".status")).to_have_text("Not running")
    await api.request("DELETE", f"{ENTRIES}/{entry_id}")
    await expect(card.get_by_role("alert")).to_contain_text("no longer")
    await expect(page.locator("hui-error-card")).to_have_count(0)


async def is_added_in_the_editor(page, folder):
    await page.get_by_role("button", name="Edit dashboard").click()
    await page.get_by_role("button", name="Add card").first.click()
    await page.get_by_role("tab", name="By card").click()
    await page.get_by_placeholder("Search cards").fill("Stack-chan")
    await page.locator("hui-card-picker .card", has_text="Stack-chan").first.click()
    dialog = page.locator("hui-dialog-edit-card")
    preview = dialog.locator("stackchan-card")
    await expect(preview.locator(".frames")).to_be_visible()
    await dialog.get_by_role("textbox", name="Name").fill("Desk")
    await dialog.get_by_text("Head", exact=True).click()
    await expect(preview.get_by_role("heading")).to_have_text("Desk")
    await expect(preview.locator(".pad")).to_be_hidden()
    await page.screenshot(path=folder / "editor.png")
    await dialog.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("heading", name="Desk")).to_have_count(1)
