import pytest

from simulator import Firmware, State

from .server import numbered_frames

LAYERED, MATRIX = numbered_frames(14), numbered_frames(90)


async def test_stroke_overwrites_face_and_pose_then_resets(connect, server):
    robot = await connect(Firmware.MCP, {"touch_reset_seconds": 1})
    await server.call("display.set_avatar", face="happy")
    robot.pat(duration_ms=400)
    await server.expect(type="stackchan-event", subtype="stroke", duration_ms=400)
    assert robot.face == "embarrassed"
    assert abs(robot.yaw) == 20
    await server.call("display.set_avatar", face="sad")
    await robot.until(lambda: robot.face == "idle" and robot.yaw == 0)


async def test_quick_second_touch_is_dropped_and_a_lifted_face_stays(mcp, server):
    await server.call("display.set_avatar", face="off")
    mcp.pat(duration_ms=10)
    mcp.pat(duration_ms=10)
    await server.expect(type="stackchan-event", subtype="tap")
    await server.settle()
    assert (len(server.received(type="stackchan-event")), mcp.face) == (1, "off")


async def test_screen_tap_overwrites_leds_and_listen_stop_leaves_them(mcp, server):
    await server.call("led.set_all", r=255, g=0, b=0)
    mcp.tap_screen()
    await server.send("listen", state="stop")
    await server.settle()
    assert (mcp.state, set(mcp.leds)) == (State.IDLE, {(0, 32, 0)})
    mcp.tap_screen()
    mcp.tap_screen()
    await server.settle()
    assert set(mcp.leds) == {(0, 0, 0)}


async def test_state_changes_overwrite_factory_face_and_first_led(factory, server):
    await server.call("robot.set_led_color", red=168)
    await server.send("llm", emotion="laughing")
    await server.start_speech()
    assert factory.face == "happy"
    assert factory.leds[0] != factory.leds[1] == factory.leds[11]
    await server.send("tts", state="stop")
    await server.settle()
    assert factory.face == "neutral"


async def test_reconnect_resets_power_save_and_reboot_resets_all(mcp, server):
    def kept():
        return mcp.power_save, mcp.face, mcp.blinking, bool(mcp.avatar_set)

    assert (await server.load_avatar("layered", LAYERED))["ok"]
    await server.call("wifi.set_power_save", mode="none")
    await server.call("display.set_avatar", face="happy")
    await server.call("display.set_blink", enabled=True)
    assert kept() == ("none", "happy", True, True)
    mcp.drop_connection()
    await mcp.until(lambda: mcp.connections == 2)
    assert kept() == ("max_modem", "happy", True, True)
    await mcp.reboot()
    assert kept() == ("max_modem", "off", False, False)


async def test_new_connection_can_arrive_before_the_old_one_ends(mcp, server):
    stale = server.socket
    mcp.lose_connection()
    await mcp.until(lambda: mcp.connections == 2)
    await server.settle()
    assert (stale.closed, server.close_codes) == (False, [])
    await stale.close()
    await server.settle()
    assert mcp.connections == 2


@pytest.mark.parametrize(
    ("mode", "data", "face", "talking"),
    [("layered", LAYERED, 3, 9 + 2), ("matrix", MATRIX, 45, 45 + 2)],
    ids=["layered", "matrix"],
)
async def test_only_a_matrix_keeps_the_expression_while_talking(
    mcp, server, mode, data, face, talking
):
    await server.load_avatar(mode, data)
    assert (mcp.avatar_set.mode, mcp.avatar_set.data == data) == (mode, True)
    await server.call("display.set_avatar", face="sad")
    assert mcp.avatar.frame == face
    await server.start_speech()
    await mcp.until(lambda: mcp.avatar.frame == talking)


async def test_loading_stops_blinking_and_defers_changes(mcp, server):
    await server.call("display.set_blink", enabled=True)
    server.avatar_gate.clear()
    await server.request_avatar("layered", LAYERED)
    await mcp.until(lambda: mcp.avatar.loading)
    assert (await server.call("display.set_avatar", face="sad"))["ok"]
    assert mcp.face == "off"
    server.avatar_gate.set()
    await server.expect(type="avatar_set_loaded", ok=True)
    assert (mcp.face, mcp.blinking, mcp.avatar_loads) == ("sad", False, 1)


@pytest.mark.parametrize(
    ("overrides", "error"),
    [
        ({"token": None}, "missing_fields"),
        ({"token": "wrong"}, "content_length_mismatch"),
        ({"url": "{url}/avatar?chunked"}, "content_length_mismatch"),
        ({"url": "nowhere"}, "http_open_failed"),
        ({"checksum": "sha256:00"}, "checksum_mismatch"),
        ({"mode": "matrix"}, "load_failed"),
        ({"mode": "flat"}, "unknown_mode"),
    ],
)
async def test_failed_load_keeps_the_old_set(mcp, server, overrides, error):
    await server.load_avatar("layered", LAYERED)
    old = mcp.avatar_set
    request = {
        key: text and text.format(url=server.url) for key, text in overrides.items()
    }
    reply = await server.load_avatar("layered", LAYERED[::-1], **request)
    assert (reply["ok"], reply["error"]) == (False, error)
    assert mcp.avatar_set is old
    assert error in mcp.faults[0]


async def test_two_matrices_do_not_fit_unless_a_layered_set_goes_between(mcp, server):
    matrix, layered = ("matrix", MATRIX), ("layered", LAYERED)
    replies = [
        await server.load_avatar(*each) for each in (matrix, matrix, layered, matrix)
    ]
    assert [reply["error"] for reply in replies] == [None, "psram_oom", None, None]


async def test_avatar_hides_text_until_it_is_lifted(mcp, server):
    await server.call("display.set_avatar", face="idle")
    await server.send("alert", status="Pair", message="Code 123456", emotion="happy")
    await server.settle()
    assert (mcp.caption, mcp.pairing_code, mcp.sounds) == ("", None, ["alert"])
    await server.call("display.set_avatar", face="off")
    assert (mcp.caption, mcp.pairing_code) == ("Code 123456", "123456")


async def test_caption_tool_writes_over_the_avatar_for_a_while(connect, server):
    robot = await connect(Firmware.MCP, caption_tool=True)
    await server.call("display.set_avatar", face="idle")
    await server.call("display.show_caption", text="Hello", duration_ms=500)
    assert robot.caption == "Hello"
    await robot.until(lambda: not robot.caption)


async def test_factory_bubble_shows_replies_but_not_transcripts(factory, server):
    await server.send("tts", state="sentence_start", text="A reply")
    await server.send("stt", text="A transcript")
    await server.settle()
    assert factory.caption == "A reply"
    await server.socket.close()
    await factory.until(lambda: not factory.caption)
