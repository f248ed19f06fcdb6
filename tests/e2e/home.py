"""A real Home Assistant and brain with scripted robots, for tests and benchmarks."""

import io
import json
import wave
from contextlib import asynccontextmanager, suppress

import aiohttp
import av

from demo.assist import set_up_assist
from demo.brain import Brain
from demo.home_assistant import HomeAssistant
from demo.pairing import find_device, pair, robot_urls
from demo.ports import free_port
from demo.run import start_together
from simulator import Firmware, State, VirtualRobot
from simulator.hardware import microphone, speaker

PATIENCE_SECONDS = 60


@asynccontextmanager
async def bare_home_assistant(folder):
    """Run Home Assistant with no entry of the integration."""
    async with (
        aiohttp.ClientSession() as session,
        HomeAssistant(session, folder, free_port()) as hass,
    ):
        await hass.start()
        yield hass


@asynccontextmanager
async def talking_home(folder, brain_config=None):
    """Run Home Assistant with the brain in its preferred pipeline."""
    async with (
        aiohttp.ClientSession() as session,
        Brain(session, folder, free_port(), brain_config) as brain,
        HomeAssistant(session, folder, free_port()) as hass,
    ):
        await start_together(hass, brain)
        assert brain.ready, brain.output()
        await set_up_assist(hass.api, brain)
        yield hass, brain


@asynccontextmanager
async def new_robot(api, firmware, number):
    """Switch on a robot that Home Assistant does not know, until it shows its code."""
    urls = await robot_urls(api)
    async with VirtualRobot(
        firmware,
        mac=f"aa:bb:cc:00:01:{number:02x}",
        ota_url=urls.ota,
        websocket_url=urls.websocket if firmware is Firmware.MCP else None,
    ) as robot:
        if firmware is Firmware.FACTORY:
            await start_listening(robot, until=lambda: robot.pairing_code)
        await robot.until(lambda: robot.pairing_code, PATIENCE_SECONDS)
        yield robot


@asynccontextmanager
async def paired_robot(api, firmware, number):
    """Pair a new robot, and yield it with its device once it is at rest."""
    async with new_robot(api, firmware, number) as robot:
        await pair(api, robot.pairing_code)
        device = await find_device(api, robot.mac)
        await at_rest(robot)
        yield robot, device


async def ask_to_restart(api):
    """Call the restart action, which Home Assistant may be too quick to answer."""
    with suppress(aiohttp.ServerDisconnectedError):
        await api.call("homeassistant.restart")


async def at_rest(robot):
    """Wait for a quiet robot: MCP firmware wears its face, factory has hung up."""

    def resting():
        if robot.state is not State.IDLE or robot.speaker.playing:
            return False
        if robot.firmware is Firmware.FACTORY:
            return not robot.connected
        return robot.connected and robot.avatar_set and robot.blinking

    await robot.until(resting, PATIENCE_SECONDS)


async def start_listening(robot, until=None):
    """Tap the idle robot's screen, and wait for its microphone to open."""
    await robot.until(lambda: robot.state is State.IDLE, PATIENCE_SECONDS)
    robot.tap_screen()
    await robot.until(until or (lambda: robot.microphone_open), PATIENCE_SECONDS)


async def finished_speaking(robot):
    """Wait until sound has come out since the speaker was cleared, and has ended."""
    await robot.until(
        lambda: (
            robot.speaker.frames_played
            and robot.state is not State.SPEAKING
            and not robot.speaker.playing
        ),
        PATIENCE_SECONDS,
    )


async def voice(brain, text):
    """Return the text in the brain's voice, as a robot's microphone takes it."""
    return _for_microphone(await brain.request("POST", "/tts", json={"text": text}))


async def words_played(brain, robot):
    """Transcribe what came out of the robot's speaker."""
    pcm = _for_microphone(as_wav(robot.speaker.pcm))
    answer = await brain.request("POST", "/stt?language=en", data=io.BytesIO(pcm))
    return json.loads(answer)["text"].lower()


def as_wav(pcm):
    """Wrap mono 16-bit samples at the speaker's rate."""
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, speaker.SAMPLE_RATE, 0, "NONE", ""))
        wav.writeframes(pcm)
    return file.getvalue()


def _for_microphone(wav):
    resampler = av.AudioResampler("s16", "mono", microphone.SAMPLE_RATE)
    with av.open(io.BytesIO(wav)) as container:
        return b"".join(
            resampled.to_ndarray().tobytes()
            for frame in [*container.decode(audio=0), None]
            for resampled in resampler.resample(frame)
        )
