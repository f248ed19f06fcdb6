"""The virtual robot behind the real stackchan-mcp gateway, in real time.

A gateway takes seconds to start, so each test tells a longer story than usual.
"""

import asyncio
import json
import random
import shutil

import pytest
from aiohttp import web
from homeassistant.components.assist_satellite import AssistSatelliteEntityFeature
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.aiohttp_client import async_get_clientsession

from custom_components.stackchan.const import DOMAIN
from custom_components.stackchan.diagnostics import async_get_config_entry_diagnostics
from custom_components.stackchan.gateway import CLIP_PATH, GatewaySettings, watcher
from custom_components.stackchan.robot.gateway import (
    Session,
    camera,
    captures,
    session,
    speech,
)
from custom_components.stackchan.robot.gateway.clips import read_clip
from custom_components.stackchan.sight.lens import Cause
from simulator import Firmware, State

from .gateway_process import TOKEN, Gateway, needs_gateway
from .home import Device
from .stand_ins import REQUEST, SPEECH, audible_seconds, samples_of

pytestmark = needs_gateway

PHOTO_TOOL = "self.camera.take_photo"


@pytest.fixture
async def gateway(home, clock, tmp_path_factory, monkeypatch):
    clock.leaping = False
    monkeypatch.setattr(watcher, "POLL_SECONDS", 0.3)
    monkeypatch.setattr(watcher, "SHORTEST_POLL_SECONDS", 0.05)
    gateway = Gateway(tmp_path_factory.mktemp("gateway"), home.url + CLIP_PATH)
    yield gateway
    gateway.kill()


async def switch_on(home, gateway, **timings):
    robot = await home.new_robot(
        ota_url=None,
        websocket_url=f"ws://127.0.0.1:{gateway.robot_port}/",
        token=gateway.token,
        timings={"photo_seconds": 0.05} | timings,
    )
    await robot.until(lambda: robot.face == "idle")
    return robot


async def add(home, robot, form):
    result = await home.submit(await home.open_menu("gateway"), **form)
    device = Device(home.hass, robot, result["result"])
    await connected(device)
    return device


async def connected(device):
    await device.until(
        lambda: device.state("battery").isdigit() and device.robot.blinking, 30
    )


@pytest.fixture
async def device(home, gateway):
    await gateway.start()
    form = gateway.form | {"captures": str(gateway.captures)}
    return await add(home, await switch_on(home, gateway), form)


async def talk(device, meanwhile=None):
    await device.ask()
    if meanwhile:
        await meanwhile
    device.robot.tap_screen()
    await device.until(lambda: device.robot.state is not State.LISTENING)


def another_client(home, gateway):
    return Session.open(GatewaySettings(gateway.url, TOKEN).tools_address(home.hass))


async def assert_offers_only_what_it_can_do(device):
    assert {"face", "leds", "scene_mode", "privacy", "asleep"} <= set(device.entities)
    never = {"touch", "sight", "photo", "tracking", "avatar", "voice_interruption"}
    assert never.isdisjoint(device.entities)
    features = device.attributes("satellite")["supported_features"]
    assert features == AssistSatelliteEntityFeature.ANNOUNCE
    with pytest.raises(HomeAssistantError, match="cannot show text"):
        await device.act("caption", message="Hello")
    question = {"entity_id": device.entities["satellite"], "question": "Tea?"}
    with pytest.raises(HomeAssistantError, match=r"cannot open|not support"):
        await device.hass.services.async_call(
            "assist_satellite",
            "ask_question",
            question,
            blocking=True,
            return_response=True,
        )


def test_a_damaged_clip_is_read_in_part_or_refused():
    whole, chance = (SPEECH / "request.opus").read_bytes(), random.Random(8)
    packets, refused = read_clip(whole), 0
    assert len(packets) > 10
    for _ in range(200):
        damaged = bytearray(whole[: chance.randrange(len(whole))] + b"OggS")
        damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        try:
            assert set(read_clip(bytes(damaged))) <= set(packets)
        except ValueError:
            refused += 1
    assert 0 < refused < 200


async def test_the_form_names_each_fault(home, gateway, tmp_path, aiohttp_server):
    async def forbid(_request):
        return web.Response(status=403)

    async def errors(**changes):
        return (await home.submit(step, **form | changes))["errors"]

    form = gateway.form | {"speech_token": "for-speech"}
    step = await home.open_menu("gateway")
    assert step["description_placeholders"]["hook_url"] == home.url + CLIP_PATH
    assert await errors() == {"url": "gateway_away"}
    (no_opus := tmp_path / "opuslib.py").write_text("raise ImportError")
    await gateway.start(
        touch=False, STACKCHAN_PCM_TOKEN="for-speech", PYTHONPATH=tmp_path
    )
    assert await errors(url="ws://127.0.0.1") == {"url": "invalid_url"}
    # On loopback the real one knows every name that it can be reached by.
    app = web.Application()
    app.router.add_post("/mcp", forbid)
    stand_in = await aiohttp_server(app)
    assert await errors(url=f"127.0.0.1:{stand_in.port}") == {"url": "gateway_host"}
    assert await errors(url=form["speech_url"]) == {"url": "not_a_gateway"}
    for token in ("", "wrong", "two\nlines", "トークン"):
        assert await errors(token=token) == {"token": "gateway_token"}
    assert await errors(speech_token="") == {"speech_token": "gateway_token"}
    assert await errors(speech_url=gateway.url) == {"speech_url": "gateway_speech"}
    assert await errors(captures=str(tmp_path)) == {"captures": "gateway_captures"}
    assert await errors() == {"base": "gateway_empty"}

    first = await switch_on(home, gateway)
    assert await errors() == {"base": "gateway_opus"}
    no_opus.write_text("raise OSError('no libopus')")
    assert await errors() == {"base": "gateway_opus"}
    no_opus.unlink()
    second = await switch_on(home, gateway)
    as_pasted = {"url": f" {gateway.url}/mcp/ ", "token": f"{TOKEN}\n"}
    choice = await home.submit(step, **form | as_pasted)
    result = await home.submit(choice, device=second.mac)
    device = Device(home.hass, second, result["result"])
    await connected(device)
    async with another_client(home, gateway) as other:
        await other.make_default(first.mac)
    assert await device.say() == "spoken"
    assert second.speaker.frames_received
    assert not first.speaker.frames_received
    assert not first.blinking

    await assert_offers_only_what_it_can_do(device)
    report = await async_get_config_entry_diagnostics(home.hass, device.entry)
    assert not report["network"]["mdns"]
    assert report["policy"]["at_home"]
    assert not any(each in json.dumps(report) for each in (TOKEN, "for-speech"))
    again = await home.submit(await home.open_menu("gateway"), **form)
    assert again["reason"] == "gateway_taken"


async def test_the_body_follows_and_a_busy_gateway_gets_no_backlog(
    home, gateway, device, monkeypatch
):
    robot = device.robot
    await device.select("motion", "off")
    await device.act("look", yaw=-30, pitch=5)
    await device.call("speaker", "volume_set", volume_level=0.25)
    await device.call("leds", "turn_on", effect="chase")
    await device.until(
        lambda: (
            (robot.yaw, robot.pitch, robot.volume) == (-30, 5, 25)
            and len(set(robot.leds)) > 1
        )
    )
    await device.call("leds", "turn_off")

    monkeypatch.setattr(session, "REPLY_SECONDS", 0.4)
    robot.tool_delays["self.touch.get_touch_state"] = 3
    async with another_client(home, gateway) as other:
        holding = asyncio.create_task(other.call("get_touch_state", timeout=30))
        await asyncio.sleep(0.3)
        robot.tool_calls.clear()
        for face in ("happy", "thinking", "surprised", "sad"):
            await device.select("face", face)
            await asyncio.sleep(0.3)
        await holding
    monkeypatch.setattr(session, "REPLY_SECONDS", 5)
    await device.until(lambda: robot.face == "sad")
    assert {each["face"] for each in device.calls("set_avatar")} == {"sad"}

    await connected(device)
    robot.end_pat(500)
    await device.until(lambda: device.attributes("touch")["event_type"] == "pat")
    await device.until(lambda: robot.face == "happy")  # The reflex, not the firmware.


async def test_speech_plays_whole_and_stops_when_the_mode_tightens(
    home, gateway, monkeypatch
):
    await gateway.start()
    robot = await switch_on(home, gateway, power_save_jitter_seconds=0.8)
    device, speaker = await add(home, robot, gateway.form), robot.speaker
    await asyncio.sleep(0.5)  # The gateway leaves its radio to nap.
    monkeypatch.setattr(speech, "LONGEST_PART_FRAMES", 10)
    home.voice.seconds = 1.0
    assert await device.say() == "spoken"
    assert audible_seconds(speaker.pcm) == pytest.approx(1.0, abs=0.06)
    assert len([each for each in device.robot.messages if each["type"] == "tts"]) > 2
    assert device.calls("set_mouth_sequence")

    monkeypatch.setattr(speech, "LONGEST_PART_FRAMES", 500)
    home.voice.seconds, before = 20, speaker.frames_received
    saying = asyncio.create_task(device.say("A long story."))
    await device.until(lambda: speaker.frames_received > before + 10)
    await device.select("scene_mode", "silent")
    heard = speaker.frames_received
    assert await saying == "silenced"
    await device.until(lambda: device.robot.state is State.IDLE)
    assert await device.say() == "silenced"
    assert speaker.frames_received - heard <= 10


async def test_a_clip_is_answered_unless_privacy_covered_any_of_it(home, device):
    await device.call("privacy", "turn_on")
    await talk(device)
    await asyncio.sleep(0.3)
    await talk(device, meanwhile=device.call("privacy", "turn_off"))
    await asyncio.sleep(0.3)
    assert not home.ears.received

    await talk(device)
    await device.until(lambda: device.attributes("reply").get("text") == "It is noon.")
    assert len(home.agent.requests) == 1
    energy = (samples_of(home.ears.received) ** 2).sum()
    assert energy == pytest.approx((samples_of(REQUEST) ** 2).sum(), rel=0.35)
    assert audible_seconds(device.robot.speaker.pcm) == pytest.approx(0.5, abs=0.06)
    assert device.robot.connections == 1

    async def status(token, connection, data=b"OggS and no more"):
        headers = {
            "Authorization": f"Bearer {token}",
            "X-StackChan-Session": connection,
        }
        async with async_get_clientsession(home.hass).post(
            home.url + CLIP_PATH, headers=headers, data=data
        ) as response:
            return response.status

    connection = device.entry.runtime_data.robot.connection_id
    assert await status("wrong", connection) == 401
    assert await status(TOKEN, "") == 401
    assert await status(TOKEN, connection) == 400
    assert await status(TOKEN, connection, bytes((1 << 20) + 1)) == 413


async def test_privacy_takes_back_a_photo_that_waits_in_the_queue(gateway, device):
    await device.call("sight", "turn_on")
    lens = device.entry.runtime_data.robot.camera
    device.robot.tool_delays["self.robot.get_head_angles"] = 1.5
    ahead = asyncio.create_task(lens.read_pose())
    await asyncio.sleep(0.1)
    taking = asyncio.create_task(lens.take_photo())
    await device.until(lambda: gateway.files)
    await asyncio.sleep(0.1)
    await device.call("privacy", "turn_on")
    await asyncio.gather(ahead, taking, return_exceptions=True)
    await asyncio.sleep(0.3)
    assert device.calls(PHOTO_TOOL) == []


async def test_no_photo_stays_on_the_gateways_disk(home, gateway, device, monkeypatch):
    async def photograph():
        return (await device.entry.runtime_data.sight.lens.photograph(Cause.USER))[0]

    def photos():
        return [name for name in gateway.files if name.endswith(".jpg")]

    def uploads():
        return gateway.log.read_text().count("question: -")

    robot, theirs = device.robot, "capture_1700000000000.jpg"
    assert gateway.files == []
    (gateway.captures / theirs).write_bytes(b"The owner's own photo")
    await device.call("sight", "turn_on")
    assert (await photograph()).startswith(b"\xff\xd8")
    assert gateway.files == [theirs]

    # The caller gives up.
    robot.tool_delays[PHOTO_TOOL] = 0.5
    taking = asyncio.create_task(photograph())
    await device.until(lambda: len(gateway.files) == 2)
    await asyncio.sleep(0.1)
    taking.cancel()
    await device.until(lambda: uploads() == 2 and gateway.files == [theirs])

    # It arrives after we have stopped waiting, and after a restart.
    monkeypatch.setattr(camera, "UPLOAD_SECONDS", 0.1)
    robot.tool_delays[PHOTO_TOOL] = 2
    with pytest.raises(HomeAssistantError):
        await photograph()
    await home.hass.config_entries.async_unload(device.entry.entry_id)
    await device.until(lambda: len(photos()) == 2)
    await device.reload()
    await device.until(lambda: photos() == [theirs])
    monkeypatch.setattr(captures, "LATEST_ARRIVAL_SECONDS", 0)
    await device.until(lambda: gateway.files == [theirs])

    # The folder that we see is no longer the gateway's.
    link = gateway.captures.with_name("mounted")
    link.symlink_to(gateway.captures)
    form = gateway.form | {"captures": str(link)}
    await home.submit(await home.reconfigure(device.entry), **form)
    await home.hass.async_block_till_done()
    await connected(device)
    link.unlink()
    shutil.copytree(gateway.captures, link)
    with pytest.raises(HomeAssistantError):
        await photograph()
    assert len(device.calls("take_photo")) == 3


async def test_it_outlasts_a_gateway_that_is_late_empty_or_has_a_new_token(
    home, gateway, device
):
    def reauthentications():
        return home.flows.async_progress_by_handler(
            DOMAIN, match_context={"source": "reauth"}
        )

    robot = device.robot
    await device.select("face", "sad")
    await robot.power_off()
    await device.until(lambda: device.state("face") == "unavailable")
    assert await device.say() == "queued"
    await robot.power_on()
    await device.until(lambda: robot.face == "sad" and robot.speaker.frames_received)
    await device.until(lambda: device.attributes("reply")["event_type"] == "spoken")

    gateway.kill()
    await device.until(lambda: device.state("face") == "unavailable")
    await device.reload()
    await gateway.start()
    await connected(device)
    await device.until(lambda: robot.face == "sad")

    gateway.kill()
    gateway.token = robot.nvs["token"] = "a-new-token"
    await gateway.start(touch=False)
    await device.until(reauthentications)
    (flow,) = reauthentications()
    assert (await home.submit(flow, **gateway.form))["reason"] == "gateway_saved"
    await device.until(lambda: "touch" not in device.entities, 30)
    await connected(device)

    await home.hass.config_entries.async_remove(device.entry.entry_id)
    async with async_get_clientsession(home.hass).get(
        f"{gateway.url}/status", headers={"Authorization": f"Bearer {gateway.token}"}
    ) as response:
        assert (await response.json())["connected"]
    assert not home.hass.states.async_entity_ids("light")


async def test_a_robot_moves_behind_a_gateway_and_back_with_its_entities(home, gateway):
    device = await home.pair(Firmware.MCP)
    robot, face = device.robot, device.entities["face"]
    direct, old_code = dict(robot.nvs), robot.pairing_code
    await gateway.start()
    robot.nvs |= {
        "url": f"ws://127.0.0.1:{gateway.robot_port}/",
        "token": TOKEN,
    }
    robot.drop_connection()
    await robot.until(lambda: "ESP32 ready" in gateway.log.read_text())
    result = await home.submit(await home.open_menu("gateway"), **gateway.form)
    assert result["reason"] == "gateway_saved"
    await home.hass.async_block_till_done()
    await connected(device)
    assert device.entities["face"] == face
    assert "avatar" not in device.entities

    robot.nvs.update(direct)
    robot.drop_connection()
    await robot.until(lambda: robot.pairing_code != old_code and home.discovered())
    result = await home.submit(home.discovered()[0], code=robot.pairing_code)
    assert result["reason"] == "paired_again"
    await device.until(lambda: "avatar" in device.entities)
    await connected(device)
    assert "gateway" not in device.entry.data
