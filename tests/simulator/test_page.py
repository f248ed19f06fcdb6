"""The command line and the page, as a real process seen through a real browser."""

import asyncio
import json
import os
import shutil
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import av
import pytest
from playwright.async_api import async_playwright, expect

from simulator.hardware.camera import sample_photo
from simulator.web.visitor import Brain

from .server import loud_frames

ROOT = Path(__file__).parents[2]
MARKUP = "<img src=x onerror=alert(1)> & <b>bold</b>"
PURE_RED = b"\x00\xf8"
PURE_BLUE = b"\x1f\x00"
FRAME_PIXELS = 160 * 120

expect.set_options(timeout=20_000)


async def start(*options, token="brain-token", **streams):
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "simulator", *map(str, options)),
        cwd=ROOT,
        env=os.environ | {"STACKCHAN_BRAIN_TOKEN": token},
        stdout=asyncio.subprocess.PIPE,
        **streams,
    )


@asynccontextmanager
async def simulator(*options, **settings):
    process = await start(*options, **settings)
    try:
        yield (await asyncio.wait_for(process.stdout.readline(), 30)).decode().strip()
    finally:
        process.terminate()
        assert await asyncio.wait_for(process.wait(), 15) == 0


@asynccontextmanager
async def browse(url):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[
                "--use-fake-device-for-media-stream",
                "--use-fake-ui-for-media-stream",
            ],
        )
        page = await browser.new_page(
            viewport={"width": 480, "height": 640}, reduced_motion="reduce"
        )
        errors = []
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("request", lambda each: each.url.startswith(url) or errors.append(each))
        await page.goto(url)
        yield page
        await browser.close()
    assert errors == []


async def eventually(check):
    async with asyncio.timeout(20):
        while not await check():  # noqa: ASYNC110
            await asyncio.sleep(0.05)


async def test_person_can_see_type_pat_talk_and_lend_the_webcam(server):
    async def heard_a_voice():
        return loud_frames(server.audio) >= 2

    async def shows_blue():
        read = "canvas => [...canvas.getContext('2d').getImageData(9, 9, 1, 1).data]"
        return await page.locator("#avatar").evaluate(read) == [0, 0, 255, 255]

    async def photo():
        await server.call("camera.take_photo", question="")
        return server.photos[-1][1]["file"]

    async def sees_the_webcam():
        return await photo() != sample_photo()

    async def sees_the_wall():
        return await photo() == sample_photo()

    options = ("--websocket-url", server.websocket_url, "--brain-url", server.url)
    async with simulator(*options) as url, browse(url) as page:
        await expect(page.locator("#status")).to_have_text("Ready")
        await server.call("wifi.set_power_save", mode="none")

        # A server's text stays text, on the screen and in the log.
        await server.send("tts", state="sentence_start", text=MARKUP)
        await expect(page.locator("#caption")).to_have_text(MARKUP)
        await expect(page.get_by_role("log")).to_have_text(MARKUP)

        frames = PURE_RED * FRAME_PIXELS + PURE_BLUE * FRAME_PIXELS * 13
        await server.load_avatar("layered", frames)
        await server.call("display.set_avatar", face="happy")
        await eventually(shows_blue)
        await expect(page.locator("#caption")).to_be_hidden()

        crown = await page.locator(".wall").first.bounding_box()
        await page.mouse.click(
            crown["x"] + crown["width"] / 2, crown["y"] + crown["height"] / 2
        )
        await server.expect(type="stackchan-event", subtype="stroke")

        # The speaker's sound reaches the browser's audio output.
        await expect(page.locator("#sound")).to_have_attribute("aria-pressed", "true")
        await page.evaluate(
            """() => {
                const {start} = AudioBufferSourceNode.prototype;
                AudioBufferSourceNode.prototype.start = function (at) {
                    document.body.dataset.hertz = this.buffer.sampleRate;
                    start.call(this, at);
                };
            }"""
        )
        await server.start_speech(frames=5)
        await expect(page.locator("#robot")).to_have_attribute("data-state", "speaking")
        await expect(page.locator("body")).to_have_attribute("data-hertz", "24000")

        # Typing interrupts the robot, and arrives as sound.
        await page.locator("#say").fill("Turn on the lamp")
        await page.keyboard.press("Enter")
        await server.expect(type="abort")
        await server.send("tts", state="stop")
        await eventually(heard_a_voice)
        assert server.spoken == ["Turn on the lamp"]
        await expect(page.get_by_role("log")).to_contain_text("Turn on the lamp")
        await expect(page.locator("#composer")).to_have_attribute("aria-busy", "false")
        await page.get_by_role("button", name="Tap the screen").click()
        await server.expect(type="listen", state="stop")

        # Chromium's fake microphone beeps.
        server.events.clear()
        await page.get_by_role("button", name="Talk by microphone").click()
        await eventually(heard_a_voice)
        await page.get_by_role("button", name="Talk by microphone").click()
        await server.send("listen", state="stop")

        await server.allow_photos()
        await page.get_by_role("button", name="Webcam").click()
        await eventually(sees_the_webcam)
        jpeg = av.Packet(server.photos[-1][1]["file"])
        (picture,) = av.CodecContext.create("mjpeg", "r").decode(jpeg)
        assert (picture.width, picture.height) == (320, 240)
        await page.get_by_role("button", name="Webcam").click()
        await eventually(sees_the_wall)


async def test_person_can_seat_a_visitor_and_shake_it(server):
    async def sees_the_wall():
        await server.call("camera.take_photo", question="")
        return server.photos[-1][1]["file"] == sample_photo()

    async def is_shaken():
        return abs((await server.call("imu.read"))["accel_g"]["y"] - 1) > 0.1

    options = ("--websocket-url", server.websocket_url, "--imu-tool")
    async with simulator(*options) as url, browse(url) as page:
        await expect(page.locator("#status")).to_have_text("Ready")
        await server.call("wifi.set_power_save", mode="none")
        await server.allow_photos()
        await page.get_by_role("button", name="Visitor").click()
        await expect(page.get_by_alt_text("What the camera faces")).to_be_visible()
        assert not await sees_the_wall()
        await page.get_by_role("slider").fill("-90")
        await eventually(sees_the_wall)
        await page.get_by_role("button", name="Shake").click()
        await eventually(is_shaken)


@pytest.mark.parametrize(("misheard", "takes"), [(0, 1), (1, 2), (9, 4)])
async def test_a_slurred_take_of_typed_text_is_made_again(server, misheard, takes):
    server.misheard = ["Hollow chair"] * misheard
    assert await Brain(server.url, "brain-token").voice("Hello there!")
    assert len(server.spoken) == takes


async def test_factory_page_without_a_brain_offers_no_typing(server):
    options = ("--firmware", "factory", "--ota-url", f"{server.url}/ota")
    async with simulator(*options) as url, browse(url) as page:
        await expect(page.get_by_placeholder("--brain-url")).to_be_disabled()
        await expect(page.locator("#status")).to_have_text("Ready")
        await page.get_by_role("button", name="Pat").press("Enter")
        await expect(page.locator("#drawn-face")).to_have_attribute(
            "data-emotion", "happy"
        )
        await page.get_by_role("button", name="Wake word").press("Enter")
        await server.expect(type="listen", state="start")
        await server.send("alert", status="", message="Code 654321", emotion="sad")
        await expect(page.locator("#caption")).to_have_text("Code 654321")
        await expect(page.locator(".mouth [data-for=sad]")).to_be_visible()
        state = await (await page.request.get(f"{url}state")).json()
        assert (state["pairing_code"], state["has_avatar"]) == ("654321", False)


async def test_bad_requests_get_a_clear_answer(server):
    requests = [
        ("{", 400, "not JSON"),
        ('{"action": "pat", "duration_ms": -1}', 400, "bad arguments"),
        (json.dumps({"action": "say", "text": "x" * 301}), 400, "1 to 300"),
        (json.dumps({"action": "say", "text": "x" * 5000}), 413, "size"),
        ('{"action": "say", "text": "Hello"}', 409, "brain answered 401"),
    ]
    async with (
        simulator("--brain-url", server.url, token="wrong") as url,
        aiohttp.ClientSession() as client,
    ):
        for body, status, words in requests:
            reply = await client.post(f"{url}do", data=body)
            assert (reply.status, words in await reply.text()) == (status, True)
        for path in ("", "state", "guess/state"):
            assert (await client.get(f"{url.rsplit('/', 2)[0]}/{path}")).status == 404
        async with client.ws_connect(f"{url}live") as live:
            await live.send_bytes(b"Modd")
            async with asyncio.timeout(15):
                assert all([each.type is each.type.TEXT async for each in live])
        assert (await client.get(f"{url}state")).status == 200


async def test_robot_stays_paired_across_runs(server, tmp_path):
    async with simulator("--dir", tmp_path, "--websocket-url", server.websocket_url):
        await server.expect(type="hello")
        await server.call("gateway_config.set", token="paired")
    server.events.clear()
    async with simulator("--dir", tmp_path):
        await server.expect(type="hello")
    first, second = server.handshakes
    assert second["Authorization"] == "Bearer paired"
    assert second["Client-Id"] == first["Client-Id"]
    assert (tmp_path / "nvs.json").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("content", ["{", '{"version": 2}'])
async def test_unreadable_nvs_is_reported_and_left_alone(tmp_path, content):
    (tmp_path / "nvs.json").write_text(content)
    process = await start("--dir", tmp_path, stderr=asyncio.subprocess.PIPE)
    _, complaint = await asyncio.wait_for(process.communicate(), 30)
    assert (process.returncode, b"not a version 1 NVS file" in complaint) == (1, True)
    assert (tmp_path / "nvs.json").read_text() == content
