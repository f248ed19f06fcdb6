"""The connection: bad input, dead peers, reconnects, photos and the avatar."""

import asyncio
import json

import aiohttp
import pytest

from custom_components.stackchan import connection, upkeep
from custom_components.stackchan.robot import RobotRefusedError
from custom_components.stackchan.robot import mcp as mcp_client
from simulator import Firmware

from .stand_ins import REQUEST

pytestmark = pytest.mark.usefixtures("clock")

JUNK = [
    "{",
    "[" * 50_000,
    "null",
    '{"type": 5}',
    '{"type": "mcp", "payload": {"id": "1", "result": {}}}',
    '{"type": "mcp", "payload": {"id": 99999, "error": []}}',
    '{"type": "stackchan-event", "event_type": "touch", "duration_ms": 1e999, "ts": 1}',
    '{"type": "listen", "state": null}',
    b"",
    b"\xff" * 300,
    b"\x03",
]


@pytest.fixture
async def session(socket_enabled):
    async with aiohttp.ClientSession() as session:
        yield session


async def test_junk_in_mid_request_is_ignored(home, device):
    await device.wake()
    connections = device.robot.connections
    for junk in JUNK:
        await device.robot.send_raw(junk)
    await device.robot.hear(REQUEST)
    await device.until(lambda: home.agent.requests)
    assert device.robot.connections == connections


async def test_an_oversized_frame_costs_only_its_own_connection(home, mcp):
    other = await home.pair()
    await mcp.robot.send_raw(bytes(1_000_000))
    assert await other.say() == "spoken"
    await mcp.until(lambda: mcp.robot.connections == 2)
    assert other.robot.connections == 1


async def test_every_route_needs_its_secret(home, mcp, session):
    api = f"{home.url}/api/stackchan"
    identity = {"Device-Id": mcp.robot.mac}
    for secret in (None, "", "wrong", "ü", mcp.entry.data["token_hash"]):
        headers = (
            identity
            if secret is None
            else identity | {"Authorization": f"Bearer {secret}"}
        )
        for method, path in (
            ("POST", f"ota/x{secret}"),
            ("GET", "ws"),
            ("POST", "photo"),
            ("GET", "avatar"),
        ):
            async with session.request(
                method, f"{api}/{path}", headers=headers
            ) as response:
                assert response.status == 401
    async with session.get(f"{api}/ws") as response:
        assert response.status == 401
    assert mcp.robot.connections == 1
    assert home.hass.data.get("persistent_notification", {}) == {}


async def test_the_ota_reply_holds_only_what_is_safe(home, session):
    addresses = await home.addresses()
    async with session.post(
        addresses["ota_url"] + "/", headers={"Device-Id": "AA:BB:CC:00:00:99"}
    ) as response:
        reply = await response.json()
    assert set(reply) == {"websocket", "server_time"}
    assert set(reply["server_time"]) == {"timestamp"}
    assert reply["websocket"] | {"token": ""} == {
        "url": addresses["websocket_url"],
        "token": "",
        "version": 1,
    }


async def test_the_hello_goes_out_even_if_the_robots_own_is_lost(home, session):
    url = (await home.addresses())["websocket_url"]
    async with session.ws_connect(
        url, headers={"Device-Id": "aa:bb:cc:00:00:99"}
    ) as socket:
        assert (await socket.receive_json(timeout=6))["transport"] == "websocket"


@pytest.mark.parametrize(
    "tools", [{"tools": 5}, {"tools": [None], "nextCursor": "again"}]
)
async def test_a_peer_with_a_senseless_tool_list_is_dropped(home, session, tools):
    url = (await home.addresses())["websocket_url"]
    result = tools | {"serverInfo": {"name": "x", "version": "1"}}
    async with session.ws_connect(
        url, headers={"Device-Id": "aa:bb:cc:00:00:99"}
    ) as socket:
        await socket.send_json({"type": "hello"})
        async for message in socket:
            if request := json.loads(message.data).get("payload"):
                await socket.send_json(
                    {"type": "mcp", "payload": {"id": request["id"], "result": result}}
                )
    assert home.discovered() == []


async def test_a_new_connection_wins_over_one_that_lingers(mcp):
    await mcp.select("face", "happy")
    await mcp.until(lambda: mcp.robot.face == "happy")
    mcp.robot.tool_calls.clear()
    mcp.robot.lose_connection()
    await mcp.until(lambda: {"face": "happy"} in mcp.calls("set_avatar"))
    await asyncio.sleep(1.2)  # The old socket's clean-up has run by now.
    assert await mcp.say() == "spoken"
    assert mcp.robot.connections == 2


async def test_a_robot_that_stops_answering_is_given_up(home, monkeypatch):
    monkeypatch.setattr(upkeep, "POLL_SECONDS", 0.2)
    device = await home.pair(answers_pings=False)
    monkeypatch.setattr(mcp_client, "REPLY_SECONDS", 0.3)
    device.robot.stall_network(30)
    await device.until(lambda: device.state("face") == "unavailable")


async def test_a_command_that_got_no_answer_is_sent_again(mcp, monkeypatch):
    monkeypatch.setattr(mcp_client, "REPLY_SECONDS", 0.3)
    mcp.robot.unanswered_tools.add("self.display.set_avatar")
    await mcp.select("face", "happy")
    await mcp.act("look", yaw=10)
    await mcp.until(lambda: mcp.calls("set_avatar")[1:] and mcp.robot.yaw == 10)


async def test_a_robot_that_does_not_return_after_a_talk_becomes_unavailable(
    home, monkeypatch
):
    monkeypatch.setattr(connection, "RECONNECT_SECONDS", 1.0)
    device = await home.pair(
        timings={"reconnect_seconds": 60, "reconnect_max_seconds": 60}
    )
    await device.wake()
    device.robot.tap_screen()
    await device.until(lambda: not device.robot.connected)
    assert device.state("face") == "idle"
    assert await device.say() == "queued"
    assert device.state("face") == "unavailable"


async def test_a_reboot_just_after_a_talk_brings_the_face_again(home):
    device = await home.pair(
        timings={"reconnect_seconds": 5, "reconnect_max_seconds": 5}
    )
    await device.wake()
    device.robot.tap_screen()
    await device.until(lambda: not device.robot.connected)
    await device.robot.reboot()
    await device.until(lambda: device.robot.avatar_set)


async def test_other_firmware_changes_the_entities(home, mcp):
    await mcp.robot.power_off()
    reflashed = await home.new_robot(
        Firmware.FACTORY, mac=mcp.robot.mac, token=mcp.robot.nvs["token"]
    )
    reflashed.tap_screen()
    await reflashed.until(
        lambda: "touch" not in mcp.entities and mcp.state("face") == "idle"
    )


async def test_a_photo_is_kept_only_for_whoever_asked(home, device):
    if device.robot.firmware is Firmware.FACTORY:
        await device.wake()
        home.voice.seconds = 0
        await device.until(lambda: device.state("satellite") == "listening")
    camera = device.entry.runtime_data.robot.camera
    device.robot.camera_jpeg = b"\xff\xd8" + bytes(range(256)) * 200
    assert await camera.take_photo() == device.robot.camera_jpeg

    device.robot.camera_jpeg = bytes(600_000)
    with pytest.raises(RobotRefusedError, match="Failed to upload"):
        await camera.take_photo()
    device.robot.faults.clear()  # We refused that upload, and chose a bad moment.
