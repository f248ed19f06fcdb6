import asyncio
import random

import numpy as np
import pytest

from simulator import Firmware, State

from .server import loud_frames, opus_tone, tone


async def test_microphone_sends_only_what_sounds_while_it_is_open(mcp, server):
    await mcp.hear(tone(0.2, 16_000).tobytes())
    assert server.audio == []
    mcp.tap_screen()
    await mcp.until(lambda: len(server.audio) >= 2)
    assert loud_frames(server.audio) == 0
    await mcp.hear(tone(0.3, 16_000).tobytes())
    await mcp.until(lambda: loud_frames(server.audio) >= 5)
    heard = len(server.audio)
    await mcp.until(lambda: len(server.audio) >= heard + 4)
    assert loud_frames(server.audio) <= 7


async def test_factory_robot_listens_until_the_server_hangs_up(connect, server):
    timings = {"listen_limit_seconds": 0.1, "neglect_seconds": 0.4}
    robot = await connect(Firmware.FACTORY, timings)
    await robot.until(lambda: robot.faults)
    assert robot.faults == ["the microphone was left open, with no hang-up"]
    assert [each["state"] for each in server.received(type="listen")] == ["start"]
    await server.socket.close()
    await robot.until(lambda: robot.state is State.IDLE)
    assert not robot.microphone_open


async def test_mcp_firmware_stops_listening_at_its_limit(connect, server):
    robot = await connect(Firmware.MCP, {"listen_limit_seconds": 0.1})
    await server.send("listen", state="start")
    await server.expect(type="listen", state="stop")
    assert (robot.state, robot.sounds, robot.faults) == (State.IDLE, ["pop"], [])


async def test_speech_after_a_barrier_plays_whole(robot, server):
    await server.start_speech(frames=8)
    await server.send("tts", state="stop")
    await robot.until(lambda: robot.speaker.frames_played == 8)
    samples = np.frombuffer(robot.speaker.pcm, np.int16)
    assert len(samples) == 8 * 1440
    assert np.abs(np.fft.rfft(samples)).argmax() * 24_000 / len(samples) == 700
    assert (robot.speaker.frames_dropped, robot.faults) == (0, [])


async def test_frames_straight_after_tts_start_are_lost(robot, server):
    packets = opus_tone(3)
    await server.send("tts", state="start")
    await server.send_audio(packets)
    await server.settle()
    assert robot.speaker.frames_dropped == 3
    assert "not speaking" in robot.faults[0]


async def test_unpaced_frames_overflow_the_queue(mcp, server):
    await server.start_speech(frames=80)
    await server.settle()
    assert mcp.speaker.max_queued == 42
    assert mcp.speaker.frames_dropped > 0
    assert mcp.faults == ["audio frames dropped: the queue was full"]


async def test_gap_inside_a_speech_is_an_underrun(mcp, server):
    await server.start_speech()
    for count, packet in enumerate(opus_tone(2), 1):
        await server.send_audio([packet])
        await mcp.until(lambda: mcp.speaker.frames_played == count)  # noqa: B023
        await mcp.until(lambda: not mcp.speaker.playing)
    await server.send("tts", state="stop")
    await server.start_speech(frames=1)
    await server.settle()
    assert mcp.speaker.underruns == 1


async def test_unplayable_packets_are_faults(mcp, server):
    await server.start_speech()
    await server.send_audio([b"", b"\xff\xff\xff", *opus_tone(1, frame_ms=120)])
    await server.settle()
    assert mcp.speaker.frames_dropped == 3
    assert ["not Opus" in mcp.faults[0], "longer" in mcp.faults[1]] == [True, True]


@pytest.mark.parametrize("kind", ["tts", "listen"])
async def test_mcp_firmware_drops_messages_without_session_id(mcp, server, kind):
    await server.socket.send_json({"type": kind, "state": "start"})
    await server.settle()
    assert mcp.state is State.IDLE
    assert "session_id" in mcp.faults[0]


async def test_tts_without_state_crashes(robot, server):
    await server.send("tts")
    await robot.until(lambda: len(server.ota_requests) == 2)
    assert robot.faults == ["crash: a tts message had no state"]


async def test_unanswered_abort_leaves_factory_robot_speaking(connect, server):
    robot = await connect(Firmware.FACTORY, {"abort_answer_seconds": 0.2})
    await server.start_speech()
    robot.tap_screen()
    await robot.until(lambda: robot.faults)
    assert robot.faults == ["abort was not answered with tts stop"]
    assert robot.state is State.SPEAKING


async def test_speech_that_is_never_stopped_is_a_fault(connect, server):
    robot = await connect(Firmware.MCP, {"neglect_seconds": 0.2})
    await server.start_speech(frames=1)
    await robot.until(lambda: robot.faults)
    assert robot.faults == ["the robot was left speaking, with no tts stop"]


@pytest.mark.parametrize("interrupt", ["tap_screen", "say_wake_word"])
async def test_answered_interruption_is_no_fault(robot, server, interrupt):
    await server.start_speech(frames=5)
    server.events.clear()
    getattr(robot, interrupt)()
    abort = await server.expect(type="abort")
    assert ("reason" in abort) is (interrupt == "say_wake_word")
    await server.send_audio(opus_tone(2))  # These were already on their way.
    await server.send("tts", state="stop")
    await server.expect(type="listen", state="start")
    await server.settle()
    assert (robot.state, robot.faults) == (State.LISTENING, [])


async def test_factory_robot_listens_again_once_it_has_played_out(factory, server):
    await server.start_speech(frames=6)
    server.events.clear()
    await server.send("tts", state="stop")
    await server.expect(type="listen", state="start", mode="auto")
    assert factory.speaker.frames_played == 6


@pytest.mark.parametrize("kind", ["listen", "tts"])
async def test_starting_straight_after_tts_stop_cuts_the_last_words(mcp, server, kind):
    await server.start_speech(frames=30)
    await server.send("tts", state="stop")
    await server.send(kind, state="start")
    await server.settle()
    assert mcp.speaker.frames_played + mcp.speaker.frames_dropped == 30
    assert f"{kind} start cut off" in mcp.faults[0]


async def test_listening_after_playback_keeps_the_last_words(mcp, server):
    await server.start_speech(frames=4)
    await server.send("tts", state="stop")
    await server.settle()
    await asyncio.sleep(4 * 0.06)
    await server.send("listen", state="start")
    await server.expect(type="listen", state="start", mode="manual")
    assert (mcp.speaker.frames_played, mcp.faults) == (4, [])


@pytest.mark.parametrize(
    ("firmware", "version", "sent"),
    [
        (Firmware.MCP, "1.4.4", True),
        (Firmware.FACTORY, "1.2.4", True),
        (Firmware.FACTORY, "1.4.4", False),
    ],
)
async def test_audio_before_listen_start_is_the_wake_word(
    boot, server, firmware, version, sent
):
    robot = await boot(firmware, factory_version=version)
    robot.say_wake_word()
    start = await server.expect(type="listen", state="start", mode="auto")
    before = server.events[: server.events.index(start)]
    early = [event for event in before if isinstance(event, bytes)]
    assert (loud_frames(early) > 20) is sent
    assert bool(server.received(state="detect")) is sent


async def listen_once(server):
    await server.send("listen", state="start")
    await server.send("listen", state="stop")
    await server.settle()
    server.events.clear()


async def test_wake_word_is_lost_after_the_first_listen(mcp, server):
    await listen_once(server)
    mcp.say_wake_word()
    await server.settle()
    assert mcp.state is State.IDLE
    assert "wake word was lost" in mcp.faults[0]


@pytest.mark.parametrize("cure", ["reconnect", "silence"])
async def test_wake_word_returns_once_the_channel_closes(connect, server, cure):
    robot = await connect(Firmware.MCP, {"channel_seconds": 0.3})
    await listen_once(server)
    if cure == "reconnect":
        await server.socket.close()
        await robot.until(lambda: robot.connections == 2)
    else:
        await asyncio.sleep(0.31)
    robot.say_wake_word()
    await server.expect(type="listen", state="detect")
    assert robot.faults == []


async def test_any_order_of_events_leaves_the_robot_usable(robot, server):
    packet = opus_tone(1)
    people = [robot.tap_screen, robot.say_wake_word, robot.drop_connection]
    steps = [(kind, state) for kind in ("tts", "listen") for state in ("start", "stop")]
    choose = random.Random(7).choice
    for _ in range(120):
        step = choose([*people, *steps, *steps, packet])
        if callable(step):
            step()
        elif robot.connected and step is packet:
            await server.send_audio(packet)
        elif robot.connected:
            await server.send(step[0], state=step[1])
        await asyncio.sleep(0.005)
        assert robot.state is State.LISTENING or not robot.microphone_open

    settled = asyncio.Event()
    robot.core.loop.post(settled.set)
    await robot.until(settled.is_set)
    robot.drop_connection()
    await robot.until(lambda: robot.state is State.IDLE)
    robot.tap_screen()
    await robot.until(lambda: robot.microphone_open)
    speaker = robot.speaker
    assert speaker.frames_received == speaker.frames_played + speaker.frames_dropped
