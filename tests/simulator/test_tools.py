import asyncio
import json
from contextlib import suppress

import pytest

from simulator import Firmware, State
from simulator.hardware.camera import sample_photo
from simulator.hardware.microphone import hummed_wake_word


async def list_pages(server, **params):
    pages = [{"nextCursor": ""}]
    while "nextCursor" in pages[-1]:
        cursor = pages[-1]["nextCursor"]
        reply = await server.request("tools/list", cursor=cursor, **params)
        assert len(json.dumps(reply["result"], separators=(",", ":"))) <= 8000
        pages.append(reply["result"])
    return [[tool["name"] for tool in page["tools"]] for page in pages[1:]]


async def test_first_page_of_tools_is_not_enough(mcp, server):
    pages = await list_pages(server)
    assert len({name for page in pages for name in page}) == sum(map(len, pages)) == 40
    assert "self.gateway_config.set" not in pages[0]


async def test_hidden_tools_are_callable_though_unlisted(factory, server):
    assert sum(map(len, await list_pages(server))) == 11
    assert sum(map(len, await list_pages(server, withUserTools=True))) == 18
    assert await server.call("reboot") is True
    await factory.until(lambda: len(server.ota_requests) == 2)


@pytest.mark.parametrize("request_id", ["1", 2**31, 1.5])
async def test_id_that_is_no_32_bit_integer_gets_no_reply(mcp, server, request_id):
    await server.post("initialize", {}, request_id)
    await server.settle()
    assert len(server.received(type="mcp")) == 1
    assert "32-bit" in mcp.faults[0]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("nope", {}, "Unknown tool: self.nope"),
        ("audio_speaker.set_volume", {"volume": "5"}, "Missing valid argument: volume"),
        (
            "audio_speaker.set_volume",
            {"volume": 101},
            "Value exceeds maximum allowed: 100",
        ),
        ("robot.set_head_angles", {"yaw": -91}, "Value is below minimum allowed: -90"),
        ("led.set_many", {"colors": [[1, 2, 3]]}, "Missing valid argument: colors"),
        (
            "display.set_mouth_sequence",
            {"steps_json": []},
            "Missing valid argument: steps_json",
        ),
    ],
)
async def test_errors_have_no_code(mcp, server, tool, arguments, message):
    assert await server.call(tool, **arguments) == {"message": message}
    assert message in mcp.faults[0]


async def test_failure_hides_inside_a_successful_result(mcp, server):
    reply = await server.reply(await server.start_call("display.set_avatar", face="x"))
    assert reply["result"]["isError"] is False
    assert json.loads(reply["result"]["content"][0]["text"])["ok"] is False
    assert mcp.faults


async def test_arrays_are_accepted_as_strings(mcp, server):
    await server.call("led.set_many", colors="[[255, 0, 0], [3, 3, 3]]")
    assert mcp.leds[:2] == [(255, 0, 0), (0, 0, 0)]
    steps = '[{"shape": "e", "duration_ms": 10}, {"shape": "u", "duration_ms": 10}]'
    await server.call("display.set_mouth_sequence", steps_json=steps)
    await mcp.until(lambda: mcp.avatar.mouth == "u")
    assert mcp.faults == []


async def test_omitted_axis_means_something_else_on_each_firmware(robot, server):
    await server.call("robot.set_head_angles", yaw=30, pitch=20)
    await server.call("robot.set_head_angles", pitch=40)
    yaw = 30 if robot.firmware is Firmware.FACTORY else 0
    assert (robot.yaw, robot.pitch, robot.faults) == (yaw, 40, [])


async def test_other_firmwares_speed_argument_is_a_fault(robot, server):
    wrong = "speed_dps" if robot.firmware is Firmware.FACTORY else "speed"
    await server.call("robot.set_head_angles", yaw=0, pitch=20, **{wrong: 120})
    assert robot.faults == [f"self.robot.set_head_angles ignored the arguments {wrong}"]


async def test_head_tool_returns_before_the_move_ends(mcp, server):
    await server.call("robot.set_head_angles", yaw=90, pitch=45, speed_dps=15)
    assert (await server.call("robot.get_head_angles"))["yaw"] < mcp.yaw == 90


async def test_settings_wear_the_flash_and_survive_a_reboot(mcp, server):
    await server.call("screen.set_brightness", brightness=30.9)
    await server.call("audio_speaker.set_volume", volume=0)
    await mcp.reboot()
    assert (mcp.brightness, mcp.volume, mcp.flash_writes) == (30, 10, 2)


async def test_reminder_fires_on_the_robot(factory, server):
    for seconds in (1, 1000):
        last = await server.call(
            "robot.create_reminder", duration_seconds=seconds, message="Tea"
        )
    await server.call("robot.stop_reminder", id=last)
    await factory.until(lambda: factory.caption == "Tea")
    assert await server.call("robot.get_reminders") == []


async def test_slow_tool_holds_up_speech_but_not_listings(mcp, server):
    mcp.tool_delays["self.led.clear"] = 60
    slow = await server.start_call("led.clear")
    await server.send("tts", state="start")
    await asyncio.sleep(0.1)
    await server.request("tools/list")
    assert (mcp.state, server.replies(slow)) == (State.IDLE, [])


async def test_unanswered_tool_does_not_block_others(mcp, server):
    mcp.unanswered_tools.add("self.led.clear")
    lost = await server.start_call("led.clear")
    await server.settle()
    assert (mcp.tool_calls[0].name, server.replies(lost)) == ("self.led.clear", [])


async def test_waiting_for_a_reply_inside_the_receive_loop_deadlocks(mcp, server):
    outcomes = []

    async def call_in_place(_message):
        server.on_message = None
        with suppress(TimeoutError):
            outcomes.append(await asyncio.wait_for(server.call("led.clear"), 0.3))
        outcomes.append("gave up")

    server.on_message = call_in_place
    mcp.tap_screen()
    await mcp.until(lambda: outcomes and mcp.tool_calls)
    assert outcomes == ["gave up"]
    assert (await server.call("led.clear"))["ok"]


async def test_photo_is_a_chunked_form_and_returns_the_reply(mcp, server):
    await server.allow_photos()
    assert await server.call("camera.take_photo", question="q7") == {"seen": True}
    headers, form = server.photos[0]
    assert headers["Transfer-Encoding"] == "chunked"
    assert headers["Authorization"] == "Bearer photo-token"
    assert form == {"question": b"q7", "file": sample_photo()}
    assert (mcp.sounds, mcp.faults) == ([], [])


async def test_unanswered_upload_blocks_the_robot_and_tts_start(mcp, server):
    await server.allow_photos()
    server.photo_gate.clear()
    await server.start_call("camera.take_photo", question="")
    await server.send("tts", state="start")
    await mcp.until(lambda: server.photos)
    await asyncio.sleep(0.1)
    assert (mcp.state, mcp.faults) == (State.IDLE, ["a photo held up tts start"])
    server.photo_gate.set()
    await mcp.until(lambda: mcp.state is State.SPEAKING)


async def test_photo_while_listening_stalls_the_microphone(factory, server):
    await server.allow_photos()
    await factory.until(lambda: server.audio)
    server.photo_gate.clear()
    factory.device.room.add(hummed_wake_word())
    await server.start_call("camera.take_photo", question="")
    await factory.until(lambda: server.photos)
    before = len(server.audio)
    await asyncio.sleep(0.3)
    assert len(server.audio) == before
    server.photo_gate.set()
    await factory.until(lambda: len(server.audio) >= before + 4)
    assert factory.sounds == ["shutter"]
    assert "photo while listening" in factory.faults[0]


async def test_snapshot_uploads_a_jpeg(mcp, server):
    assert await server.call("screen.snapshot", url=f"{server.url}/photo") is True
    assert server.photos[0][1]["file"].startswith(b"\xff\xd8")
