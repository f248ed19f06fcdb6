from contextlib import AsyncExitStack

import pytest
from aiohttp import web

from simulator import Firmware, State, Timings, VirtualRobot

from .server import ScriptedServer

QUICK = {
    "reconnect_seconds": 0.05,
    "restart_seconds": 0.05,
    "photo_seconds": 0.01,
    "power_save_jitter_seconds": 0,
}


@pytest.fixture
async def server():
    scripted = ScriptedServer()
    runner = web.AppRunner(scripted.app, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    scripted.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    yield scripted
    await runner.cleanup()


@pytest.fixture
async def boot(server):
    """Power on a robot that checks in with the server; `timings` is a dict."""
    async with AsyncExitStack() as robots:

        async def boot(firmware, timings=None, **options):
            defaults = {"ota_url": f"{server.url}/ota"}
            if firmware is Firmware.MCP:
                defaults["websocket_url"] = server.websocket_url
            timings = Timings(**QUICK | (timings or {}))
            robot = VirtualRobot(firmware, timings=timings, **defaults | options)
            return await robots.enter_async_context(robot)

        yield boot


@pytest.fixture
def connect(boot):
    """Boot a robot and get it connected, which on factory firmware takes a tap."""

    async def connect(firmware, timings=None, **options):
        robot = await boot(firmware, timings, **options)
        if firmware is Firmware.FACTORY:
            robot.tap_screen()
            await robot.until(lambda: robot.state is State.LISTENING)
        await robot.until(lambda: robot.connected)
        return robot

    return connect


@pytest.fixture
async def mcp(connect):
    return await connect(Firmware.MCP)


@pytest.fixture
async def factory(connect):
    return await connect(Firmware.FACTORY)


@pytest.fixture(params=Firmware)
async def robot(connect, request):
    return await connect(request.param)
