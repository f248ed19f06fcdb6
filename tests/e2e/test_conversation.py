"""Talking to both firmwares, on one real Home Assistant with the brain."""

from difflib import SequenceMatcher
from unittest.mock import ANY

import pytest
import pytest_asyncio

from demo.home_assistant import LAMP, RESTART_EXIT_CODE
from demo.waiting import wait_for
from simulator import Firmware
from simulator.web import visitor

from .evidence import complaints, recorded_states
from .home import (
    ask_to_restart,
    at_rest,
    finished_speaking,
    paired_robot,
    start_listening,
    talking_home,
    voice,
    words_played,
)
from .repeating import say_until_understood

pytestmark = pytest.mark.asyncio(loop_scope="module")


def sounds_like(transcript, text):
    """Allow for a misheard word, such as "turn on" for "turned on"."""
    return SequenceMatcher(None, transcript, text.lower()).ratio() > 0.7


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def home(tmp_path_factory):
    async with talking_home(tmp_path_factory.mktemp("home")) as home:
        yield home


@pytest.mark.parametrize(
    ("firmware", "number"), [(Firmware.MCP, 1), (Firmware.FACTORY, 2)]
)
async def test_spoken_command_switches_the_lamp_and_is_answered(home, firmware, number):
    hass, brain = home
    await hass.api.call("light.turn_off", entity_id=LAMP)
    await hass.api.wait_for_state(LAMP, "off")
    command = "Turn on the desk lamp"

    async with paired_robot(hass.api, firmware, number) as (robot, device):

        async def speak():
            speech = await voice(brain, command)
            await at_rest(robot)
            await start_listening(robot)
            robot.speaker.clear()
            await robot.hear(speech)
            await finished_speaking(robot)

        await say_until_understood(hass.api, command, speak)
        await hass.api.wait_for_state(LAMP, "on")

        assert sounds_like(await words_played(brain, robot), "turned on the light.")
        reply = await hass.api.state(device.entities["reply"])
        assert reply["attributes"]["text"] == "Turned on the light"
        await at_rest(robot)
        assert robot.speaker.frames_dropped == 0
        assert robot.faults == []

    async def reply_is_recorded():
        rows = recorded_states(hass)
        return (reply["entity_id"], reply["state"]) in (row[:2] for row in rows)

    await wait_for(reply_is_recorded, "the recorder")
    for written in (str(recorded_states(hass)), hass.log.read_text()):
        assert "turned on the light" not in written.lower()
        assert command.lower() not in written.lower()
    assert complaints(hass.log) == []


@pytest.mark.parametrize(
    ("firmware", "number"), [(Firmware.MCP, 4), (Firmware.FACTORY, 5)]
)
async def test_the_brain_takes_a_command_and_then_a_chat(home, firmware, number):
    hass, brain = home
    person = visitor.Brain(brain.url, brain.token)
    await hass.api.call("light.turn_off", entity_id=LAMP)

    async with paired_robot(hass.api, firmware, number) as (robot, device):
        await hass.api.call(
            "select.select_option", entity_id=device.entities["voice"], option="brain"
        )

        async def ask(text):
            speech = await person.voice(text)
            if not robot.microphone_open:
                await start_listening(robot)
            robot.speaker.clear()
            await robot.hear(speech)

        await ask("Please turn the desk lamp on.")
        await finished_speaking(robot)
        await hass.api.wait_for_state(LAMP, "on")
        assert sounds_like(await words_played(brain, robot), "turned on the light.")
        assert int((await hass.api.state(device.entities["latency"]))["state"]) > 0

        await ask("Tell me a story about the sea.")
        await finished_speaking(robot)
        reply = await hass.api.state(device.entities["reply"])
        assert "model" in reply["attributes"]["text"]
        assert (robot.speaker.frames_dropped, robot.faults) == (0, [])

    for log in (hass.log.read_text(), brain.output()):
        assert "story" not in log
    assert complaints(hass.log) == []


async def test_a_queued_message_timers_and_the_mode_survive_a_restart(home):
    hass, brain = home
    message = "The washing machine has finished."
    async with paired_robot(hass.api, Firmware.FACTORY, 3) as (robot, device):

        async def tell(text):
            request = {"text": text, "device_id": device.id}
            answer = await hass.api.request(
                "POST", "/api/conversation/process", request
            )
            assert answer["response"]["response_type"] == "action_done", answer

        async def timers():
            state = await hass.api.state(device.entities["next_timer"])
            return state["attributes"]["timers"]

        for text in (
            "Set a timer for 5 minutes named tea",
            "Pause the timer",
            "Set a timer for 20 minutes",
        ):
            await tell(text)
        paused, running = await timers()
        scene_mode = device.entities["scene_mode"]
        await hass.api.call(
            "select.select_option", entity_id=scene_mode, option="quiet"
        )
        answer = await hass.api.request(
            "POST",
            "/api/services/stackchan/say?return_response",
            {"device_id": device.id, "message": message},
        )
        assert answer["service_response"] == {device.id: {"status": "queued"}}

        await ask_to_restart(hass.api)
        assert await hass.process.wait() == RESTART_EXIT_CODE
        await hass.start()

        await hass.api.wait_for_state(scene_mode, "quiet")
        robot.speaker.clear()
        robot.tap_screen()
        await finished_speaking(robot)
        assert sounds_like(await words_played(brain, robot), message)

        assert await timers() == [paused, running]
        await tell("Cancel the 20 minute timer")
        await tell("Resume the tea timer")
        assert await timers() == [{"name": "tea", "ends_at": ANY}]
        assert robot.faults == []

    assert complaints(hass.log) == []
