import json

import pytest
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.helpers import device_registry as dr
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import async_mock_service

from custom_components.stackchan.understanding import Answer, Finished, confirmation

from .house import House

pytestmark = pytest.mark.usefixtures("clock")

ON, OFF = "intent__HassTurnOn", "intent__HassTurnOff"
POSITION = "intent__HassSetPosition"
UNLOCKED = [("unlock", "lock.front_door")]


@pytest.fixture
def house(home, mcp):
    # After the robot, whose light would bring the real services back.
    return House(home.hass)


@pytest.fixture
def mind(house, mcp):
    dr.async_get(house.hass).async_update_device(mcp.id, area_id=house.area("Study"))
    async_expose_entity(house.hass, "conversation", mcp.entities["leds"], False)
    return mcp.entry.runtime_data.understanding


async def say(mind, text):
    mind.begin_turn()
    deed = await mind.recognise(text, "en")
    return deed and await deed()


async def test_only_a_request_that_lacks_nothing_counts_as_finished(house, mind):
    house.add("light", "Reading lamp", "off")
    for text, finished in (
        ("Turn on the reading lamp", True),
        ("What time is it?", True),
        ("Set a timer for ten minutes", False),
        ("Set the reading lamp brightness to 20", False),
        ("Be quiet", False),
    ):
        deed = await mind.recognise(text, "en")
        assert (deed is not None, isinstance(deed, Finished)) == (True, finished), text


async def test_commands_and_the_users_own_phrases(home, mcp, mind):
    deed = mind.command("静かにして", "en")
    assert mcp.state("scene_mode") == "voice"
    assert await deed() == Answer("はい、静かにします。", ends_conversation=True)
    await say(mind, "/led off")
    assert (mcp.state("scene_mode"), mcp.state("led_mode")) == ("silent", "off")
    assert (await say(mind, "/status")).text.startswith("Mode: silent. Lights: off.")
    assert await say(mind, "Stop.") == Answer("", ends_conversation=True)

    options, robot = home.hass.config_entries.options, mcp.entry.runtime_data
    flow = (await options.async_init(mcp.entry.entry_id))["flow_id"]
    await options.async_configure(flow, {"next_step_id": "phrases"})
    form = await options.async_configure(flow, {"aliases": "a = /off\nb = /loud"})
    assert form["errors"] == {"aliases": "unknown_command"}
    assert form["description_placeholders"]["line"] == "2"
    await options.async_configure(
        flow, {"aliases": "Sprich wieder = /voice", "listen_keywords": "story time"}
    )
    await say(mind, "sprich wieder!")
    assert mcp.state("scene_mode") == "voice"
    assert "need my brain" in (await say(mind, "Story time, please.")).text
    await mcp.select("voice", "brain")
    assert (await say(mind, "Story time, please.")).expects_answer
    assert mcp.entry.runtime_data is robot


async def test_intents_act_only_as_deeds_and_in_the_robots_area(house, mind, caplog):
    deed = await mind.recognise("Turn off the lights.", "en")
    assert house.calls == []
    assert (await deed()).text.startswith("Turned off")
    assert house.calls == [("turn_off", "light.desk_lamp")]
    assert "on" in (await say(mind, "is the hall lamp off")).text
    assert await say(mind, "turn on the broken lamp") == Answer(
        "No response from Broken lamp.", understood=False
    )
    for text in (
        "turn off the secret lamp",
        "turn off the lights in the yard",
        "what is the weather",
        "play a game with me",
        "hello",
        "unlock the front door in 5 minutes",
    ):
        assert await say(mind, text) is None, text
    assert len(house.calls) == 1
    assert "secret lamp" not in caplog.text


async def test_a_sentence_trigger_runs_only_as_a_deed(house, mind):
    automation = {
        "triggers": {"trigger": "conversation", "command": "party time"},
        "actions": [
            {"action": "light.turn_on", "data": {"entity_id": "light.desk_lamp"}},
            {"set_conversation_response": "Let's dance"},
        ],
    }
    await async_setup_component(house.hass, "automation", {"automation": automation})
    deed = await mind.recognise("Party time!", "en")
    assert house.calls == []
    assert await deed() == Answer("Let's dance")
    assert len(house.calls) == 1


async def test_tools_follow_what_is_exposed(house, mind):
    instructions, tools = await mind.offer("en")
    assert "Hall lamp" in instructions
    assert "Secret lamp" not in instructions
    assert {ON, "stackchan__look"} <= {tool.name for tool in tools}
    assert json.dumps([tool.parameters for tool in tools])
    assert (await mind.offer("en"))[1] is tools

    result = await mind.run_tool(OFF, {"name": "Hall lamp", "area": ""}, "en")
    assert result["data"]["success"][0]["id"] == "light.hall_lamp"
    async_expose_entity(house.hass, "conversation", "light.hall_lamp", False)
    assert "Hall lamp" not in (await mind.offer("en"))[0]
    for name, arguments in (
        (OFF, {"name": "Hall lamp"}),
        (OFF, {"name": "Broken lamp"}),
        (OFF, {"name": {"a": 1}}),
        (OFF, {}),
        ("stackchan__show_face", {"face": "evil"}),
        ("lock__unlock", {}),
    ):
        assert "error" in await mind.run_tool(name, arguments, "en"), arguments
    assert len(house.calls) == 1


async def test_a_handler_that_fills_in_its_own_slots_still_runs(house, mind):
    house.add("media_player", "Radio", "playing", supported_features=8)
    calls = async_mock_service(house.hass, "media_player", "volume_mute")
    await mind.run_tool("media_player__HassMediaPlayerMute", {"name": "Radio"}, "en")
    assert [call.data["is_volume_muted"] for call in calls] == [True]


async def test_namesakes_are_told_apart_as_home_assistant_does(house, mind):
    house.add("light", "Porch", "on", area="Yard")
    house.add("lock", "Porch", "locked", area="Study")
    assert "question" in await mind.run_tool(OFF, {"name": "Porch"}, "en")
    await mind.run_tool(OFF, {"name": "Porch", "preferred_area_id": "yard"}, "en")
    assert house.calls == []


async def test_whatever_opens_the_house_is_held(house, mind):
    for name, arguments, question in (
        (OFF, {"name": "front door"}, "Unlock Front door?"),
        (OFF, {"name": "lock.front_door"}, "Unlock Front door?"),
        (OFF, {"name": "Front door", "position": 0}, "Unlock Front door?"),
        (OFF, {"area": "Hall"}, "Unlock Front door?"),
        (OFF, {"name": "all", "domain": "lock"}, "Unlock Front door?"),
        (ON, {"device_class": ["gate"]}, "Open Big gate?"),
        (ON, {"name": "Hatch"}, "Open Hatch?"),
        (ON, {"name": "South side"}, "Open Big gate?"),
        (POSITION, {"name": "Big gate", "position": "40"}, "Open Big gate?"),
    ):
        mind.begin_turn()
        result = await mind.run_tool(name, arguments, "en")
        assert result.get("question") == question, arguments
    assert house.calls == []

    await mind.run_tool(ON, {"name": "Front door"}, "en")
    await mind.run_tool(OFF, {"name": "Big gate"}, "en")
    await mind.run_tool(ON, {"name": "Blue blind"}, "en")
    await mind.run_tool(POSITION, {"name": "Big gate", "position": 0}, "en")
    assert len(house.calls) == 4


async def test_only_the_very_next_yes_confirms(house, mind, monkeypatch):
    asked = Answer("Unlock Front door?", expects_answer=True)
    for between in ("no", "tell me a joke", "never mind"):
        assert await say(mind, "unlock the front door") == asked
        assert mind.pending_question
        assert mind.command("yes", "en") is None
        await say(mind, between)
        assert await say(mind, "yes") is None

    # A yes to the model's own question is worth nothing.
    for _ in range(2):
        await mind.run_tool(OFF, {"name": "Front door"}, "en")
    assert await say(mind, "yes") is None

    with monkeypatch.context() as patch:
        patch.setattr(confirmation, "ANSWER_SECONDS", 0)
        await say(mind, "unlock the front door")
        assert await say(mind, "yes") is None
    assert house.calls == []

    for _ in range(2):
        await mind.run_tool(OFF, {"name": "Front door"}, "en")
    assert mind.ask("Shall I tell a joke?") == asked.text
    assert await say(mind, "Yes, please.") == Answer("Done.")
    assert await say(mind, "yes") is None
    assert house.calls == UNLOCKED

    await say(mind, "unlock the front door")
    assert (await say(mind, "はい")).understood
    assert house.calls == UNLOCKED * 2
