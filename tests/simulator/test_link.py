import asyncio
import socket
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from zeroconf.asyncio import AsyncServiceInfo, AsyncZeroconf

from simulator import Firmware, State
from simulator.network import radio
from simulator.network.websocket import Opcode, WebSocket


async def test_factory_robot_takes_its_address_from_ota_and_stays_away(boot, server):
    robot = await boot(Firmware.FACTORY)
    headers, body = server.ota_requests[0]
    assert headers["Device-Id"] == body["mac_address"] == robot.mac
    assert "Authorization" not in headers
    assert (robot.nvs["url"], robot.nvs["token"]) == (server.websocket_url, "from-ota")
    await asyncio.sleep(0.2)
    assert (robot.state, server.handshakes, robot.faults) == (State.IDLE, [], [])


async def test_omitted_ota_members_keep_their_value(boot, server):
    robot = await boot(Firmware.FACTORY)
    server.ota_reply = {"websocket": {"url": server.websocket_url}}
    await robot.reboot()
    assert (len(server.ota_requests), robot.nvs["token"]) == (2, "from-ota")


async def test_mcp_firmware_ignores_the_ota_token(mcp, server):
    assert len(server.ota_requests) == 1
    assert "Authorization" not in server.handshakes[0]


async def test_refused_ota_check_shows_the_url_and_is_retried(boot, server):
    server.ota_status = 403
    robot = await boot(Firmware.MCP, {"ota_retry_seconds": 0.3})
    assert robot.nvs["ota_url"] in robot.caption
    assert (robot.sounds, robot.connected) == (["alert"], False)
    server.ota_status = 200
    await robot.until(lambda: robot.connected)


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ({}, "MQTT"),
        ({"websocket": {}, "mqtt": {}}, "MQTT"),
        ({"activation": {"code": "123456"}}, "activation"),
        ({"websocket": {"a_very_long_member": 1}}, "crash"),
        ({"firmware": {"version": "new", "url": ""}}, "crash"),
        ({"firmware": {"version": "9.0.0", "url": ""}}, "flashed"),
        ({"padding": "x" * 9000}, "hung"),
    ],
)
async def test_harmful_ota_reply_is_a_fault(boot, server, reply, fault):
    robot = await boot(Firmware.FACTORY)
    server.ota_reply = reply
    rebooting = asyncio.create_task(robot.reboot())
    await robot.until(lambda: robot.faults)
    rebooting.cancel()
    assert fault in robot.faults[0]


async def test_handshake_has_the_firmwares_headers_and_no_port(factory, server):
    headers = server.handshakes[0]
    assert " ".join(headers) == (
        "Host Authorization Client-Id Connection Device-Id Protocol-Version"
        " Sec-WebSocket-Key Sec-WebSocket-Version Upgrade"
    )
    assert (headers["Host"], headers["Authorization"]) == (
        "127.0.0.1",
        "Bearer from-ota",
    )


async def test_conversation_ends_with_a_bare_tcp_close(factory, server):
    factory.tap_screen()
    await factory.until(lambda: server.close_codes and factory.state is State.IDLE)
    assert (server.close_codes, factory.faults) == ([1006], [])


@pytest.mark.parametrize("answers", [True, False])
async def test_pongs_cannot_be_relied_on(connect, server, answers):
    await connect(Firmware.MCP, answers_pings=answers)
    await server.socket.ping()
    await server.settle()
    assert bool(server.received(type="pong")) is answers


async def test_hello_without_transport_crashes_factory_firmware(boot, server):
    robot = await boot(Firmware.FACTORY)
    del server.hello["transport"]
    robot.tap_screen()
    await robot.until(lambda: len(server.ota_requests) == 2)
    assert robot.faults == ["crash: the hello had no transport"]


async def test_mcp_firmware_rejects_a_hello_without_session_id(boot, server):
    del server.hello["session_id"]
    robot = await boot(Firmware.MCP, {"hello_seconds": 0.2})
    await robot.until(lambda: server.close_codes and robot.faults)
    assert robot.connections == 0
    assert "the hello had no session_id" in robot.faults


async def test_reconnects_back_off_and_fail_silently(boot, server):
    server.refusal = 401
    started = time.monotonic()
    robot = await boot(Firmware.MCP)
    await robot.until(lambda: len(server.handshakes) >= 4)
    assert time.monotonic() - started >= 0.05 + 0.1 + 0.2
    assert (robot.last_refusal, robot.sounds) == (401, [])
    robot.tap_screen()
    await robot.until(lambda: robot.sounds == ["alert"])
    server.refusal = None
    await robot.until(lambda: robot.connected)


async def test_new_addresses_apply_at_the_next_connection(mcp, server):
    missing, good = f"{server.websocket_url}-gone", server.websocket_url
    await server.call("gateway_config.set", url=missing, fallback_url=good, token="t")
    assert mcp.connections == 1
    mcp.drop_connection()
    await mcp.until(lambda: mcp.connections == 2)
    assert (mcp.last_refusal, server.handshakes[-1]["Authorization"]) == (
        404,
        "Bearer t",
    )


async def test_robot_without_an_address_finds_the_server_by_mdns(boot, server):
    kind = "_stackchan-mcp._tcp.local."
    service = AsyncServiceInfo(
        kind,
        f"scripted.{kind}",
        addresses=[socket.inet_aton("127.0.0.1")],
        port=int(server.url.rpartition(":")[2]),
        properties={"path": "/ws", "version": "1"},
    )
    async with AsyncZeroconf(interfaces=["127.0.0.1"]) as mdns:
        await mdns.async_register_service(service, cooperating_responders=True)
        robot = await boot(Firmware.MCP, websocket_url=None, mdns_interface="127.0.0.1")
        await robot.until(lambda: server.handshakes and robot.connected, timeout=20)


async def test_stall_holds_traffic_both_ways(mcp, server):
    started = time.monotonic()
    mcp.stall_network(0.3)
    await mcp.send_raw('{"type": "held"}')
    await server.start_call("led.clear")
    await server.expect(type="held")
    assert time.monotonic() - started >= 0.3
    await mcp.until(lambda: mcp.tool_calls)
    assert mcp.tool_calls[0].at - started >= 0.3


async def test_power_save_delays_what_reaches_an_idle_robot(
    connect, server, monkeypatch
):
    naps = []
    monkeypatch.setattr(radio, "AWAKE_SECONDS", -1)
    monkeypatch.setattr(radio.random, "uniform", lambda *span: naps.append(span) or 0)
    await connect(Firmware.MCP, {"power_save_jitter_seconds": 0.8})
    await server.call("wifi.set_power_save", mode="none")
    assert naps == [(0, 0.8)] * 2  # The hello and this call.
    await server.settle()
    assert len(naps) == 2


@pytest.mark.parametrize(("version", "header_bytes"), [(2, 16), (3, 4)])
async def test_binary_protocol_follows_the_ota_reply(
    connect, server, version, header_bytes
):
    server.ota_reply = {"websocket": {"url": server.websocket_url, "version": version}}
    robot = await connect(Firmware.FACTORY)
    await robot.until(lambda: server.audio)
    framed = server.audio[0]
    size = int.from_bytes(framed[header_bytes - 2 : header_bytes])
    assert size == len(framed) - header_bytes
    await server.start_speech()
    await server.send_audio([framed])
    await robot.until(lambda: robot.speaker.frames_played == 1)


async def test_raw_messages_may_exceed_the_firmwares_limit(mcp, server):
    sent = [b"", b"a" * 126, b"b" * 70_000]
    for message in sent:
        await mcp.send_raw(message)
    await mcp.until(lambda: server.audio == sent)


async def test_failed_wait_reports_recent_traffic(mcp, server):
    await server.settle()
    with pytest.raises(TimeoutError, match=r"(?s)state=idle.*get_device_status"):
        await mcp.until(lambda: False, timeout=0)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.lists(st.binary(max_size=300), min_size=1, max_size=4))
def test_fragments_are_joined_around_control_frames(fragments):
    async def receive():
        reader = asyncio.StreamReader()
        for index, part in enumerate(fragments):
            first = (0x80 if index == len(fragments) - 1 else 0) | (0 if index else 2)
            reader.feed_data(b"\x89\x00" + bytes([first, 126]))
            reader.feed_data(len(part).to_bytes(2) + part)
        reader.feed_eof()
        client = WebSocket("", reader, None)
        return [await client.receive() for _ in range(len(fragments) + 2)]

    with asyncio.Runner(loop_factory=asyncio.EventLoop) as runner:
        *pings, message, end = runner.run(receive())
    assert set(pings) == {(Opcode.PING, b"")}
    assert (message, end[0]) == ((Opcode.BINARY, b"".join(fragments)), Opcode.CLOSE)
