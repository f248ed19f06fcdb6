"""`scripts/demo`, run as a newcomer runs it."""

import asyncio
import json
import os
import signal
import socket
import stat
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp
import psutil
import pytest
from playwright.async_api import async_playwright, expect
from yarl import URL

from demo.api import DOMAIN, Api
from demo.home_assistant import LAMP
from demo.waiting import wait_for

from .evidence import complaints
from .home import ask_to_restart
from .repeating import say_until_understood

SCRIPT = Path(__file__).parents[2] / "scripts" / "demo"
KEYS = {"ha_url", "ha_token", "ota_url", "brain_url", "brain_token"}

# Notes the loudest sample that a page has handed to a running audio output.
OVERHEAR = """
window.loudest = 0;
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...args) {
  if (this.context.state === "running")
    for (const sample of this.buffer.getChannelData(0))
      window.loudest = Math.max(window.loudest, sample);
  return start.apply(this, args);
};
"""


class Demo:
    def __init__(self, process, log):
        self.process = process
        self.log = log

    async def says(self, words):
        async def said():
            ended = self.process.returncode is not None
            output = self.log.read_text()
            assert words in output or not ended, output
            return words in output

        await wait_for(said, f"the demo to say {words!r}", timeout=240)

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    async def stop(self, *, ctrl_c=False):
        children = self.children()
        if ctrl_c:  # a terminal signals the whole group
            os.killpg(self.process.pid, signal.SIGINT)
        else:
            self.process.terminate()
        assert await asyncio.wait_for(self.process.wait(), 60) == 0
        assert children
        assert [child for child in children if child.is_running()] == []
        assert "Traceback" not in self.log.read_text()


@pytest.fixture
def run_demo(tmp_path_factory, tmp_path):
    @asynccontextmanager
    async def run_demo(*options):
        log = tmp_path_factory.mktemp("output") / "demo.log"
        with log.open("w") as output:
            process = await asyncio.create_subprocess_exec(
                *(SCRIPT, "--no-browser", *options),
                cwd=tmp_path,
                env=os.environ | {"TMPDIR": str(tmp_path)},
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            yield Demo(process, log)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()

    return run_demo


@pytest.fixture
async def session():
    async with aiohttp.ClientSession() as session:
        yield session


@pytest.fixture
async def page():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=os.environ["STACKCHAN_CHROMIUM"],
            # The browser's own background traffic goes nowhere either.
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        page = await browser.new_page(
            service_workers="block", viewport={"width": 1440, "height": 900}
        )
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        await page.add_init_script(OVERHEAR)
        yield page
        await browser.close()


async def sign_in(demo, folder, session):
    await demo.says("Ready.")
    manifest = json.loads((folder / "demo.json").read_text())
    return manifest, Api(session, manifest["ha_url"], manifest["ha_token"])


async def type_to_the_robot(page, api, text):
    await page.goto(api.url)
    robot = page.frame_locator("iframe")

    async def speak():
        await expect(robot.locator("#robot")).to_have_attribute("data-state", "idle")
        await robot.locator("#say").fill(text)
        await page.keyboard.press("Enter")
        await expect(robot.locator("#robot")).to_have_attribute(
            "data-state", "speaking"
        )

    await say_until_understood(api, text, speak)


async def test_newcomer_switches_the_lamp_and_comes_back_later(
    run_demo, tmp_path, session, page
):
    folder = tmp_path / "my demo"
    hosts = set()
    page.on("request", lambda request: hosts.add(URL(request.url).host))
    page.on("websocket", lambda socket: hosts.add(URL(socket.url).host))

    async with run_demo("--dir", "my demo") as demo:
        manifest, api = await sign_in(demo, folder, session)
        assert manifest.keys() == KEYS | {"robot_url"}
        assert stat.S_IMODE((folder / "demo.json").stat().st_mode) == 0o600
        assert {
            URL(url).host for key, url in manifest.items() if key.endswith("_url")
        } == {"127.0.0.1"}
        assert URL(manifest["ota_url"]).parent.path == "/api/stackchan/ota"

        await api.wait_for_state(LAMP, "off")
        await type_to_the_robot(page, api, "Turn on the desk lamp")
        await api.wait_for_state(LAMP, "on")
        await expect(
            page.locator("hui-tile-card", has_text="Desk lamp")
        ).to_contain_text("On")
        frame = page.frame(url=manifest["robot_url"])
        await wait_for(lambda: frame.evaluate("loudest > 0.05"), "the reply's sound")
        allowed = await frame.evaluate("document.featurePolicy.allowedFeatures()")
        assert {"microphone", "camera", "autoplay"} <= set(allowed)

        async def blushes():
            async with session.get(f"{manifest['robot_url']}state") as response:
                return (await response.json())["face"] == "embarrassed"

        blush = page.locator("hui-shortcut-card", has_text="Blush")
        await asyncio.gather(wait_for(blushes, "the gesture"), blush.click())
        await expect(page.locator("hui-error-card, hui-warning")).to_have_count(0)
        assert hosts - {None} == {"127.0.0.1"}  # data: and blob: have no host
        sockets = [s for child in demo.children() for s in child.net_connections()]
        assert {s.laddr.ip for s in sockets} == {"127.0.0.1"}

        async with run_demo("--dir", "my demo") as second:
            await second.says("Another demo is running")
        assert (folder / "demo.json").exists()

        entries = await api.command("config_entries/get", domain=DOMAIN)
        await page.goto("about:blank")
        await demo.stop()
        assert not (folder / "demo.json").exists()

    # The pairing has to outlive even a change of every address.
    with (
        socket.create_server(("127.0.0.1", URL(manifest["ha_url"]).port)),
        socket.create_server(("127.0.0.1", URL(manifest["brain_url"]).port)),
    ):
        async with run_demo("--dir", "my demo") as demo:
            again, api = await sign_in(demo, folder, session)
            assert again["robot_url"] == manifest["robot_url"]
            kept = await api.command("config_entries/get", domain=DOMAIN)
            assert [e["entry_id"] for e in kept] == [e["entry_id"] for e in entries]
            await api.wait_for_state(LAMP, "on")
            await type_to_the_robot(page, api, "Turn off the desk lamp")
            await api.wait_for_state(LAMP, "off")
            await demo.stop(ctrl_c=True)

    assert complaints(folder / "logs" / "home-assistant.log") == []


async def test_demo_outlives_a_restart_and_the_brain(run_demo, tmp_path, session):
    async with run_demo("--dir", ".", "--no-robot") as demo:
        manifest, api = await sign_in(demo, tmp_path, session)
        assert manifest.keys() == KEYS

        await ask_to_restart(api)
        await demo.says("Home Assistant is back")
        (brain,) = (c for c in demo.children() if "brain_server" in c.cmdline())
        brain.kill()
        await demo.says("The brain exited")

        await api.wait_for_state(LAMP, "off")
        await demo.stop()


async def test_bad_brain_config_is_explained(run_demo, tmp_path):
    (tmp_path / "brain.toml").write_text("[[stt]]\nmodle = 'base'\n")
    (tmp_path / "demo.json").write_text("{}")

    async with run_demo("--dir", ".", "--brain-config", "brain.toml") as demo:
        assert await asyncio.wait_for(demo.process.wait(), 60) == 1
        assert "modle" in demo.log.read_text()
        assert "Traceback" not in demo.log.read_text()
        with pytest.raises(ProcessLookupError):
            os.killpg(demo.process.pid, 0)
    assert not (tmp_path / "demo.json").exists()


async def test_stopping_in_mid_start_leaves_nothing(run_demo, tmp_path):
    async with run_demo() as demo:
        await demo.says("Listening on")
        assert list(tmp_path.glob("stackchan-*"))
        await demo.stop()
    assert not list(tmp_path.glob("stackchan-*"))
