"""A robot that leaves home, and reaches us through a real nginx with TLS."""

import asyncio
import shutil
import subprocess
from contextlib import suppress

import aiohttp
import pytest

from custom_components.stackchan import outing
from demo.ports import free_port
from simulator import Firmware, VirtualRobot

from .stand_ins import loudness

NGINX = """
user root; daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
  uwsgi_temp_path .; scgi_temp_path .;
  server {
    listen 127.0.0.1:%(port)d ssl;
    ssl_certificate cert.pem; ssl_certificate_key key.pem;
    location / {
      proxy_pass %(home)s;
      proxy_http_version 1.1;
      proxy_set_header Host $host;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection $http_connection;
      proxy_set_header X-Forwarded-For "%(client)s";
    }
  }
}
"""
# All here is on loopback, so nginx is told the hotspot's address. Before it stands an
# address at home, such as a robot could claim for itself.
HOTSPOT = "192.168.1.20, 203.0.113.7"


@pytest.fixture(autouse=True)
def trusting_loopback(hass_storage):
    proxies = {"use_x_forwarded_for": True, "trusted_proxies": ["127.0.0.1/32"]}
    hass_storage["http"] = {"version": 1, "key": "http", "data": proxies}


@pytest.fixture(params=[HOTSPOT, ""], ids=["forwarding", "naming nobody"])
async def public_url(request, home, tmp_path, monkeypatch):
    if not shutil.which("nginx"):
        pytest.skip("nginx is not installed")
    subprocess.run(  # noqa: ASYNC221
        [
            *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes"),
            *("-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"),
            *("-addext", "keyUsage=digitalSignature,keyCertSign"),
            *("-keyout", "key.pem", "-out", "cert.pem"),
        ],
        cwd=tmp_path,
        check=True,
        capture_output=True,
    )
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    aiohttp.connector._SSL_CONTEXT_VERIFIED.load_verify_locations(tmp_path / "cert.pem")  # noqa: SLF001
    values = {"port": free_port(), "home": home.url, "client": request.param}
    (tmp_path / "nginx.conf").write_text(NGINX % values)
    nginx = await asyncio.create_subprocess_exec(
        "nginx", "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"
    )
    async with asyncio.timeout(10):
        while not (tmp_path / "nginx.pid").exists():  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    home.hass.config.external_url = f"https://localhost:{values['port']}"
    yield home.hass.config.external_url
    nginx.kill()
    await nginx.wait()


@pytest.fixture
async def lan(home):
    """The way to Home Assistant at home, which works only while `in_range`."""

    async def pump(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)
                await writer.drain()
        writer.close()

    async def relay(reader, writer):
        if not server.in_range:
            writer.close()
            return
        port = int(home.url.rpartition(":")[2])
        answers, requests = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pump(reader, requests), pump(answers, writer))

    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    server.in_range = True
    server.url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}/api/stackchan/ws"
    yield server
    server.close()
    server.abort_clients()


async def heard_at(device):
    device.robot.speaker.clear()
    await device.say()
    return loudness(device.robot.speaker.pcm)


async def test_it_goes_out_is_quiet_there_and_comes_back(
    home, public_url, lan, monkeypatch
):
    mcp = await home.pair(websocket_url=lan.url)
    robot = mcp.robot
    await mcp.until(lambda: robot.nvs["fallback_url"])
    assert robot.nvs["fallback_url"] == f"wss{public_url[5:]}/api/stackchan/ws"
    await mcp.select("scene_mode", "auto")
    await mcp.call("leds", "turn_on")
    at_home, writes = await heard_at(mcp), robot.flash_writes
    assert (mcp.state("away"), any(robot.leds[0])) == ("off", True)

    lan.in_range = False
    await robot.reboot()
    await mcp.until(lambda: robot.avatar_set and robot.blinking, timeout=30)
    assert (mcp.state("away"), robot.avatar_set.mode) == ("on", "matrix")
    assert await heard_at(mcp) / at_home == pytest.approx(0.35, abs=0.05)
    assert not any(robot.leds[0])

    monkeypatch.setattr(outing, "TRY_HOME_SECONDS", 1)
    connections = robot.connections
    robot.drop_connection()
    await mcp.until(lambda: robot.connections > connections)
    lan.in_range = True
    await mcp.until(lambda: mcp.state("away") == "off")
    assert await heard_at(mcp) == pytest.approx(at_home, rel=0.05)
    assert (robot.nvs["url"], robot.flash_writes) == (lan.url, writes)


async def test_a_factory_robot_that_checks_in_from_outside_is_away(
    home, public_url, factory
):
    await home.submit(await home.open_menu("network"), address=home.url, mdns=False)
    robot = factory.robot
    robot.nvs["ota_url"] = robot.nvs["ota_url"].replace(home.url, public_url)
    await robot.reboot()
    await factory.until(lambda: robot.nvs["url"].startswith(f"wss{public_url[5:]}/"))
    await asyncio.sleep(0.2)
    await factory.wake()
    await factory.until(lambda: factory.state("away") == "on")


async def test_nothing_pairs_from_outside(home, public_url):
    await home.addresses()
    url = f"wss{public_url[5:]}/api/stackchan/ws"
    async with VirtualRobot(Firmware.MCP, websocket_url=url) as stranger:
        await stranger.until(lambda: stranger.last_refusal == 403)
    assert home.discovered() == []
