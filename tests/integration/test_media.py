"""The media player."""

import asyncio

import pytest
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError

from .stand_ins import audible_seconds, tone, wav


@pytest.fixture
def song(tmp_path):
    def write(seconds):
        (tmp_path / "a song.wav").write_bytes(wav(tone(seconds, 44100), 44100))
        return "media-source://media_source/local/a song.wav"

    return write


async def play(device, media_id, **data):
    await device.call(
        "speaker",
        "play_media",
        media_content_id=media_id,
        media_content_type="music",
        **data,
    )


async def test_local_media_plays_whole(mcp, song):
    await play(mcp, song(2))
    assert mcp.state("speaker") == "playing"
    await mcp.until(lambda: mcp.state("speaker") == "idle")
    assert audible_seconds(mcp.robot.speaker.pcm) == pytest.approx(2, abs=0.03)


async def test_an_mp3_at_a_web_address_plays(home, mcp):
    await play(mcp, f"{home.url}/api/assist_satellite/static/preannounce.mp3")
    await mcp.until(lambda: mcp.state("speaker") == "idle")
    assert audible_seconds(mcp.robot.speaker.pcm) > 0.2


async def test_a_network_stall_longer_than_the_queue_drops_no_frame(mcp, song):
    await play(mcp, song(5))
    await mcp.until(lambda: mcp.robot.speaker.frames_played > 10)
    mcp.robot.stall_network(4)
    await mcp.until(lambda: mcp.state("speaker") == "idle", timeout=20)
    assert not mcp.robot.speaker.playing
    assert mcp.robot.speaker.frames_dropped == 0
    assert audible_seconds(mcp.robot.speaker.pcm) == pytest.approx(5, abs=0.03)


async def test_media_pauses_for_a_message_and_loses_nothing(home, mcp, song):
    await play(mcp, song(3))
    await mcp.until(lambda: mcp.robot.speaker.frames_played > 5)
    assert await mcp.say() == "spoken"
    assert mcp.state("speaker") == "playing"
    await mcp.until(lambda: mcp.state("speaker") == "idle")
    assert audible_seconds(mcp.robot.speaker.pcm) == pytest.approx(3.5, abs=0.06)


@pytest.mark.parametrize("how", ["stop", "tap", "silent", "power"])
async def test_media_ends(mcp, song, how):
    await play(mcp, song(60))
    await mcp.until(lambda: mcp.robot.speaker.playing)
    match how:
        case "stop":
            await mcp.call("speaker", "media_stop")
        case "tap":
            mcp.robot.tap_screen()
        case "silent":
            await mcp.select("scene_mode", "silent")
        case "power":
            await mcp.robot.power_off()
    await mcp.until(
        lambda: mcp.state("speaker") == "idle" and not mcp.robot.speaker.playing
    )


async def test_stop_also_ends_an_announcement(mcp, song):
    announcing = asyncio.create_task(play(mcp, song(60), announce=True))
    await mcp.until(lambda: mcp.robot.speaker.playing)
    await mcp.call("speaker", "media_stop")
    await announcing
    assert mcp.state("waiting") == "0"


async def test_tts_speak_is_heard_or_in_silent_mode_shown(home, mcp, song):
    data = {
        "entity_id": home.voice.entity_id,
        "media_player_entity_id": mcp.entities["speaker"],
    }
    data |= {"message": "Fish & chips?", "cache": False}
    await home.hass.services.async_call("tts", "speak", data, blocking=True)
    assert audible_seconds(mcp.robot.speaker.pcm) == pytest.approx(0.5, abs=0.06)

    mcp.robot.speaker.clear()
    await mcp.select("scene_mode", "silent")
    await play(mcp, song(1))
    await home.hass.services.async_call("tts", "speak", data, blocking=True)
    await mcp.until(lambda: mcp.robot.caption == "Fish & chips?")
    assert mcp.robot.speaker.frames_received == 0


async def test_media_for_a_factory_robot_waits_for_a_conversation(factory, song):
    await play(factory, song(1))
    await factory.wake()
    await factory.until(lambda: factory.state("waiting") == "0")
    assert audible_seconds(factory.robot.speaker.pcm) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("announce", [False, True])
async def test_what_cannot_be_played_is_an_error(home, mcp, song, tmp_path, announce):
    song(1)
    (tmp_path / "text.mp3").write_text("not audio")
    for media_id in (
        "media-source://media_source/local/text.mp3",
        "media-source://nowhere/x",
        f"{home.url}/missing.mp3",
        str(tmp_path / "a song.wav"),
    ):
        with pytest.raises(HomeAssistantError, match="cannot be played"):
            await play(mcp, media_id, announce=announce)
    with pytest.raises(ServiceValidationError, match="HTTP or HTTPS"):
        await play(mcp, f"file:{tmp_path}/a song.wav", announce=announce)
    assert (mcp.robot.speaker.frames_received, mcp.state("waiting")) == (0, "0")


async def test_browsing_lists_audio_only(mcp, song, tmp_path):
    song(1)
    (tmp_path / "photo.jpg").write_bytes(b"")
    response = await mcp.call(
        "speaker",
        "browse_media",
        media_content_id="media-source://media_source/local/.",
        response=True,
    )
    children = response[mcp.entities["speaker"]].children
    assert [child.title for child in children if child.can_play] == ["a song.wav"]
