"""How robots find Home Assistant, and which of them count as at home."""

import socket

import aiohttp
import pytest
from aiohttp.test_utils import unused_port
from homeassistant.data_entry_flow import FlowResultType
from zeroconf.asyncio import AsyncZeroconf

from custom_components.stackchan.hub import Network, async_get_hub
from simulator import Firmware

ROBOT = {"Device-Id": "aa:bb:cc:00:00:99"}


async def ota_socket_url(ota_url, **headers):
    async with (
        aiohttp.ClientSession() as session,
        session.post(ota_url, headers=ROBOT | headers) as response,
    ):
        return (await response.json())["websocket"]["url"]


async def test_an_mcp_robot_finds_us_by_mdns_and_keeps_the_address(home, responder):
    async with AsyncZeroconf(interfaces=["127.0.0.1"]) as loopback:
        responder.return_value = loopback
        device = await home.pair(
            websocket_url=None,
            ota_url=None,
            mdns_interface="127.0.0.1",
            timings={"mdns_seconds": 3},
        )
        assert device.robot.nvs["url"] == (await home.addresses())["websocket_url"]

        await home.submit(await home.open_menu("network"), mdns=False)
        await device.until(
            lambda: not loopback.zeroconf.registry.async_get_service_infos()
        )


@pytest.mark.parametrize("firmware", list(Firmware))
async def test_the_plain_port_serves_robots_and_nothing_else(home, firmware):
    port = unused_port()
    form = await home.submit(await home.open_menu("network"), plain_port=port)
    assert form["description_placeholders"]["ota_url"].startswith(
        f"http://127.0.0.1:{port}/"
    )
    device = await home.pair(firmware)
    assert f":{port}/" in device.robot.nvs["url"]
    async with (
        aiohttp.ClientSession() as session,
        session.get(f"http://127.0.0.1:{port}/api/") as response,
    ):
        assert response.status == 404


async def test_a_connected_robot_moves_to_a_new_address(home, mcp):
    port, old = unused_port(), mcp.robot.nvs["url"]
    result = await home.submit(
        await home.reconfigure(mcp.entry, "network"), plain_port=port
    )
    assert result["reason"] == "network_saved"
    assert (mcp.robot.nvs["url"], mcp.robot.nvs["fallback_url"]) == (
        f"ws://127.0.0.1:{port}/api/stackchan/ws",
        old,
    )


async def test_the_network_form_recovers_from_each_mistake(home):
    form = await home.open_menu("network")
    for address in (
        "ftp://host",
        "http://",
        "host:port",
        "http://host/path",
        "http://[::1]:80",
        "a b",
        "http://me@host",
    ):
        assert (await home.submit(form, address=address))["errors"] == {
            "address": "invalid_address"
        }
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = await home.submit(form, plain_port=taken.getsockname()[1])
    assert result["errors"] == {"plain_port": "port_taken"}
    assert (await async_get_hub(home.hass)).network == Network()

    result = await home.submit(form, address=" https://HA.example.org/ ")
    assert (
        result["description_placeholders"]["websocket_url"]
        == "wss://ha.example.org:443/api/stackchan/ws"
    )


async def test_a_local_name_is_replaced_by_an_address(home):
    home.hass.config.internal_url = "http://homeassistant.local"
    assert (await home.addresses())[
        "websocket_url"
    ] == "ws://10.10.10.10:80/api/stackchan/ws"


async def test_https_only_with_no_name_says_what_to_do(home):
    home.hass.config.internal_url = None
    home.hass.config.api.use_ssl = True
    result = await home.open_menu("robot")
    assert (result["type"], result["reason"]) == (FlowResultType.ABORT, "no_address")


async def test_one_name_for_inside_and_outside_is_offered_once_it_is_chosen(home):
    config = home.hass.config
    config.internal_url, config.api.use_ssl = None, True
    config.external_url = home.url.replace("127.0.0.1", "localhost")
    assert (await home.open_menu("robot"))["reason"] == "no_address"
    await home.submit(await home.open_menu("network"), address=config.external_url)
    device = await home.pair()
    assert device.state("away") == "off"


async def test_an_external_url_that_is_the_home_address_is_at_home(home):
    addresses = await home.addresses()
    robot = await home.new_robot(Firmware.FACTORY, ota_url=addresses["ota_url"])
    home.hass.config.internal_url, home.hass.config.external_url = None, home.url
    assert (await home.show_code(robot))["step_id"] == "pair"


async def test_a_robot_is_given_the_address_that_it_used(home):
    ota_url = (await home.addresses())["ota_url"]
    home.hass.config.external_url = "https://ha.example.org:8443"
    container = await ota_socket_url(ota_url, Host="192.168.1.10:18123")
    assert container == "ws://192.168.1.10:18123/api/stackchan/ws"
    proxy = await ota_socket_url(
        ota_url, **{"Host": "ha.example.org", "X-Real-IP": "192.168.1.50"}
    )
    assert proxy == "wss://ha.example.org:8443/api/stackchan/ws"


@pytest.mark.parametrize(
    "header", ["X-Forwarded-For", "X-Forwarded-Proto", "Forwarded", "X-Real-IP"]
)
async def test_nothing_pairs_through_a_proxy_that_nobody_vouches_for(
    home, header, caplog
):
    await home.submit(await home.open_menu("network"), plain_port=unused_port())
    url = (await home.addresses())["websocket_url"]
    async with aiohttp.ClientSession() as session:
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await session.ws_connect(url, headers=ROBOT | {header: "192.168.1.50"})
    assert "does not seem to be on the home network" in caplog.text
