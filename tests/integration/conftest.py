"""Home Assistant with its real HTTP stack on loopback, and scripted Assist engines."""

import asyncio
import logging
from contextlib import AsyncExitStack
from unittest.mock import AsyncMock, Mock, patch

import pytest
from homeassistant.components import assist_pipeline, conversation, stt, tts
from homeassistant.exceptions import ConfigEntryError
from homeassistant.setup import async_setup_component

import custom_components  # noqa: F401 - lets Home Assistant find the integration
from custom_components.stackchan.voice import exchange
from simulator import Firmware

from .clock import Clock
from .home import Home


@pytest.fixture
def expected_lingering_timers(request):
    """aiohttp arms a client's heartbeat once more when the peer's close frame comes."""
    return "run_brain" in vars(request.module)


@pytest.fixture
def responder():
    """Stand in for Home Assistant's mDNS responder, so that nothing leaves loopback."""
    broadcast = AsyncMock(side_effect=lambda *_, **__: asyncio.sleep(0))
    silent = Mock(async_register_service=broadcast, async_unregister_service=broadcast)
    with patch(
        "homeassistant.components.zeroconf.async_get_async_instance",
        return_value=silent,
    ) as get_instance:
        yield get_instance


@pytest.fixture
async def clock(hass, monkeypatch):
    """Ask for it before a robot. It starts on a weekday afternoon."""
    clock = Clock(hass.loop, monkeypatch)
    clock.set("2027-03-09 14:00")
    yield clock
    clock.leaping = False  # Or the wait for the last threads would time out at once.


@pytest.fixture
async def home(
    hass,
    enable_custom_integrations,
    socket_enabled,
    aiohttp_server,
    responder,
    tmp_path,
    caplog,
):
    hass.config.config_dir = str(tmp_path)
    hass.config.media_dirs = {"local": str(tmp_path)}
    caplog.set_level(logging.INFO)
    for domain in ("homeassistant", "llm", "assist_satellite"):
        assert await async_setup_component(hass, domain, {})
    hass.http.server_host = ["127.0.0.1"]
    # Home Assistant's own server does the same, so that routes can be added later.
    hass.http.app.router.freeze = lambda: None
    server = await aiohttp_server(hass.http.app)
    hass.config.internal_url = f"http://127.0.0.1:{server.port}"

    async with AsyncExitStack() as cleanup:
        home = Home(hass, hass.config.internal_url, cleanup)
        await hass.data[stt.DATA_COMPONENT].async_add_entities([home.ears])
        await hass.data[tts.DATA_COMPONENT].async_add_entities([home.voice])
        await hass.data[conversation.DATA_COMPONENT].async_add_entities([home.agent])
        await assist_pipeline.async_update_pipeline(
            hass,
            assist_pipeline.async_get_pipeline(hass),
            conversation_engine=home.agent.entity_id,
            stt_engine=home.ears.entity_id,
            stt_language="en",
            tts_engine=home.voice.entity_id,
            tts_language="en",
        )
        yield home
        faults = [fault for robot in home.robots for fault in robot.faults]
    await server.close()
    await hass.async_stop()
    assert faults == []
    crashes = [
        record
        for record in caplog.get_records("call")
        if record.exc_info
        and not isinstance(record.exc_info[1], ConfigEntryError)
        and record.name.startswith(("custom_components", "aiohttp", "asyncio"))
    ]
    assert crashes == []


@pytest.fixture
async def mcp(home):
    return await home.pair(Firmware.MCP)


@pytest.fixture
async def factory(home):
    return await home.pair(Firmware.FACTORY)


@pytest.fixture(params=list(Firmware))
async def device(home, request):
    return await home.pair(request.param)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(exchange, "FIRST_WORD_SECONDS", 2.0)
    monkeypatch.setattr(exchange, "PATIENT_FIRST_WORD_SECONDS", 4.0)
