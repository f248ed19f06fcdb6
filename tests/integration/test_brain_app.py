"""From the app's start to a spoken answer, with a stand-in for Supervisor."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager, suppress

import pytest
import yaml
from aiohttp import web
from homeassistant.components import assist_pipeline
from homeassistant.config_entries import SOURCE_HASSIO
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.service_info.hassio import HassioServiceInfo

from brain_server import VERSION
from custom_components.stackchan.brain_coordinator import linked_brain
from custom_components.stackchan.const import DOMAIN
from custom_components.stackchan.diagnostics import async_get_config_entry_diagnostics
from custom_components.stackchan.sight.lens import Cause
from demo.ports import free_port
from tests.brain.process import NO_EMBEDDINGS, ROOT, run_brain
from tests.stand_ins.vendor import KEY, Vendor

from .stand_ins import REQUEST
from .test_brain_voice import services  # noqa: F401 - a fixture

APP = yaml.safe_load((ROOT / "app/config.yaml").read_text())
STT, TTS = "stt.stack_chan_brain_speech_to_text", "tts.stack_chan_brain_text_to_speech"


@pytest.fixture(scope="module")
def brain(tmp_path_factory, services):  # noqa: F811
    folder = tmp_path_factory.mktemp("brain")
    with run_brain(folder, services.config("stt", "tts")) as brain:
        yield brain


@asynccontextmanager
async def run_app(aiohttp_server, folder, config):
    """Yield what the app tells Supervisor, which is busy at first."""
    messages, busy = asyncio.Queue(), [web.HTTPBadGateway()]

    async def answer(request):
        assert request.headers["Authorization"] == "Bearer app-token"
        if busy:
            raise busy.pop()
        if request.method == "POST":
            messages.put_nowait(await request.json())
        return web.json_response({"result": "ok", "data": {"hostname": "127.0.0.1"}})

    app = web.Application()
    app.add_routes(
        [web.get("/addons/self/info", answer), web.post("/discovery", answer)]
    )
    supervisor = await aiohttp_server(app)
    data, shared = folder / "data", folder / "config"
    for each in (data, shared):
        each.mkdir()
    (data / "options.json").write_text(json.dumps(APP["options"]))
    (shared / "config.toml").write_text(config + NO_EMBEDDINGS)
    with subprocess.Popen(  # noqa: ASYNC220 - it returns at once
        [
            *(sys.executable, ROOT / "app/run.py", "--data", data, "--config", shared),
            *("--supervisor", f"http://127.0.0.1:{supervisor.port}"),
            *("--host", "127.0.0.1", "--port", "0"),
        ],
        env=os.environ | {"SUPERVISOR_TOKEN": "app-token", "PYTHONPATH": str(ROOT)},
    ) as process:
        try:
            while messages.empty():
                assert process.poll() is None
                await asyncio.sleep(0.05)
            yield messages.get_nowait()
        finally:
            process.terminate()
    assert process.returncode == 0
    assert (shared / "routines/morning.toml").exists()


async def announce(home, config):
    info = HassioServiceInfo(config, APP["name"], APP["slug"], "0" * 32)
    context = {"source": SOURCE_HASSIO}
    return await home.flows.async_init(DOMAIN, context=context, data=info)


async def add(home, brain):
    form = await home.open_menu("brain")
    return (await home.submit(form, url=brain.url, token=brain.token))["result"]


async def edit_pipeline(hass, **changes):
    pipeline = assist_pipeline.async_get_pipeline(hass)
    await assist_pipeline.async_update_pipeline(hass, pipeline, **changes)


def engines(hass):
    pipeline = assist_pipeline.async_get_pipeline(hass)
    return pipeline.stt_engine, pipeline.tts_engine


async def reply_of(device):
    await device.until(lambda: linked_brain(device.hass), timeout=30)
    await device.ask(REQUEST)
    await device.until(lambda: device.attributes("reply").get("text"), timeout=30)
    await device.until(lambda: device.robot.sounds)
    return device.attributes("reply")["text"]


async def test_two_forms_from_the_app_to_a_spoken_answer(
    home,
    services,  # noqa: F811
    aiohttp_server,
    tmp_path,
):
    await services.script(reply="Hello.")
    await edit_pipeline(home.hass, stt_engine=None, tts_engine=None)
    config = services.config("stt", "chat", "tts")
    async with run_app(aiohttp_server, tmp_path, config) as message:
        assert [message["service"]] == APP["discovery"] == [DOMAIN]
        form = await announce(home, message["config"])
        assert (form["step_id"], form["data_schema"]) == ("hassio_confirm", None)
        entry = (await home.submit(form))["result"]
        assert engines(home.hass) == (STT, TTS)
        assert await reply_of(await home.pair()) == "Hello."

        assert (await announce(home, message["config"]))["type"] == "abort"
        assert await home.hass.config_entries.async_unload(entry.entry_id)


async def test_a_reinstalled_app_takes_over_its_entry(home, brain):
    found = {"id": (brain.folder / "id").read_text(), "url": brain.url}
    form = await announce(home, found | {"token": "wrong"})
    assert (await home.submit(form))["errors"] == {"base": "app_away"}
    home.flows.async_abort(form["flow_id"])
    form = await announce(home, found | {"token": brain.token})
    entry = (await home.submit(form))["result"]

    elsewhere = {"url": f"http://127.0.0.1:{free_port()}", "token": "theirs"}
    assert (await announce(home, found | elsewhere))["type"] == "abort"
    assert (entry.data["url"], entry.data["token"]) == (brain.url, brain.token)
    await announce(home, found | {"id": "new", "token": "new-token"})
    await home.hass.async_block_till_done()
    assert (entry.unique_id, entry.data["token"]) == ("brain-new", "new-token")


async def test_a_robot_that_could_not_hear_gets_the_brain(home, brain, mcp):
    await edit_pipeline(home.hass, stt_engine=None)
    await add(home, brain)
    assert engines(home.hass) == (STT, home.voice.entity_id)
    assert mcp.state("voice") == "brain"


async def test_an_assistant_that_works_is_left_alone(home, brain, mcp):
    before = engines(home.hass)
    await add(home, brain)
    later = await home.pair()
    assert engines(home.hass) == before
    assert (mcp.state("voice"), later.state("voice")) == ("assist", "assist")


async def test_choosing_a_model(home, brain, mcp, caplog):
    entry, flows = await add(home, brain), home.hass.config_entries.options

    async def fill(step, **fields):
        step = await flows.async_configure(step["flow_id"], fields)
        while step["type"] == "progress":
            await home.hass.async_block_till_done()
            step = await flows.async_configure(step["flow_id"])
        assert KEY not in repr(step)
        return step

    vendor = Vendor(key=KEY)
    async with vendor.server:
        step = await flows.async_init(entry.entry_id)
        typed = f" 127.0.0.1:{vendor.server.port} "
        for fields, error in (
            ({}, "model_bad_address"),
            ({"url": f"127.0.0.1:{free_port()}"}, "model_unreachable"),
            ({"url": typed, "api_key": "wrong"}, "model_key_refused"),
        ):
            assert (await fill(step, **fields))["errors"] == {"base": error}
        step = await fill(step, url=typed, api_key=KEY)
        assert step["data_schema"].schema["model"].config["options"] == ["big", "small"]
        step = await fill(step, model="missing")
        assert step["errors"] == {"base": "model_no_reply"}
        assert mcp.state("voice") == "assist"
        assert (await fill(step, model="big"))["reason"] == "model_saved"
        assert await reply_of(mcp) == "I am big."
        assert (await home.pair()).state("voice") == "brain"

        await mcp.select("voice", "assist")
        step = await fill(await flows.async_init(entry.entry_id), url=vendor.url)
        step = await fill(step, model="plain")
        assert step["reason"] == "model_saved_without_tools"
        assert mcp.state("voice") == "assist"
        step = await fill(await flows.async_init(entry.entry_id), engine="none")
        assert step["reason"] == "model_forgotten"
    diagnostics = await async_get_config_entry_diagnostics(home.hass, entry)
    assert KEY not in f"{entry.as_dict()}{diagnostics}{caplog.text}{brain.log}"


async def test_a_camera_that_keeps_failing(clock, home, mcp):
    async def fails_to_photograph():
        with suppress(HomeAssistantError):
            await mcp.entry.runtime_data.sight.lens.photograph(Cause.USER)
        issue_id = f"camera_failing_{mcp.robot.mac}"
        return bool(ir.async_get(home.hass).async_get_issue(DOMAIN, issue_id))

    await mcp.call("sight", "turn_on")
    mcp.robot.camera_jpeg = b""
    assert [await fails_to_photograph() for _ in range(3)] == [False, False, True]
    mcp.robot.camera_jpeg = None
    assert not await fails_to_photograph()
    mcp.robot.camera_jpeg = b""
    assert [await fails_to_photograph() for _ in range(3)] == [False, False, True]
    await mcp.call("sight", "turn_off")
    assert not await fails_to_photograph()


async def test_a_brain_of_another_version(home, aiohttp_server):
    info = {"id": "a", "version": "0.0.1", "stt_languages": ["en"], "models": []}
    info["voices"] = [{"id": "v", "name": "V", "language": "en"}]

    async def answer(_request):
        return web.json_response(info)

    async def reported():
        await entry.runtime_data.async_refresh()
        issue = registry.async_get_issue(DOMAIN, f"brain_version_{entry.entry_id}")
        return issue and issue.translation_placeholders["brain_version"]

    app, registry = web.Application(), ir.async_get(home.hass)
    app.router.add_get("/info", answer)
    url = str((await aiohttp_server(app)).make_url(""))
    form = await home.open_menu("brain")
    entry = (await home.submit(form, url=url, token="token"))["result"]
    assert await reported() == "0.0.1"
    info["version"] = VERSION
    assert await reported() is None
    info |= {"version": "99.0.0", "voices": {}}
    assert await reported() == "99.0.0"
    assert await home.hass.config_entries.async_unload(entry.entry_id)
    assert [key for _, key in registry.issues if key.startswith("brain_")] == []
