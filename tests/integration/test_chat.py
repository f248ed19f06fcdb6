"""Typed turns, on Assist and on a real brain with stand-in services."""

import asyncio

import pytest
from homeassistant.components import assist_pipeline
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.exceptions import HomeAssistantError
from pytest_homeassistant_custom_component.common import async_mock_service

from custom_components.stackchan.const import DOMAIN

from .stand_ins import REQUEST
from .test_brain_voice import brain, link, services  # noqa: F401 - fixtures


async def chat(device, message, **data):
    data |= {"device_id": device.id, "message": message}
    response = await device.hass.services.async_call(
        DOMAIN, "chat", data, blocking=True, return_response=True
    )
    return response[device.id]["text"]


async def test_the_reply_is_returned_and_performed_as_the_mode_allows(clock, home, mcp):
    robot = mcp.robot
    assert await chat(mcp, "How are you?") == "It is noon."
    await mcp.until(lambda: mcp.attributes("reply").get("text") == "It is noon.")
    assert await chat(mcp, "And now?", aloud=False) == "It is noon."
    await mcp.until(lambda: mcp.calls("set_head_angles"))
    first, second = home.agent.requests
    assert (first.conversation_id, first.device_id) == (second.conversation_id, mcp.id)

    await chat(mcp, "/silent")
    assert mcp.state("scene_mode") == "silent"
    await asyncio.sleep(10)
    await chat(mcp, "How are you?")
    await mcp.until(lambda: robot.caption == "It is noon.")
    assert home.voice.texts == ["It is noon."]

    await chat(mcp, "/off")
    await asyncio.sleep(10)
    robot.tool_calls.clear()
    assert await chat(mcp, "How are you?") == "It is noon."
    await asyncio.sleep(2)
    assert (robot.tool_calls, robot.caption) == ([], "")


@pytest.fixture
def unlocked(home):
    home.hass.states.async_set("lock.door", "locked", {"friendly_name": "Door"})
    async_expose_entity(home.hass, "conversation", "lock.door", should_expose=True)
    return async_mock_service(home.hass, "lock", "unlock")


async def test_a_robot_that_is_away_answers_and_queues_nothing(
    clock, factory, unlocked
):
    assert (await chat(factory, "Unlock the door")).endswith("?")
    assert unlocked == []
    await chat(factory, "yes")
    assert (len(unlocked), factory.state("waiting")) == (1, "0")


async def test_the_room_cannot_say_yes_to_a_typed_request(clock, home, mcp, unlocked):
    await chat(mcp, "Unlock the door", aloud=False)
    home.ears.transcript = "yes"
    await mcp.ask()
    await mcp.until(lambda: mcp.attributes("reply").get("text"))
    assert unlocked == []
    await chat(mcp, "yes", aloud=False)
    assert len(unlocked) == 1


async def test_a_typed_stop_ends_an_announcement(clock, home, mcp):
    home.voice.seconds = 30
    saying = asyncio.create_task(mcp.say())
    await mcp.until(lambda: mcp.robot.speaker.pcm)
    await chat(mcp, "stop")
    await asyncio.wait_for(saying, 5)


async def test_a_missing_agent_is_a_translated_error(clock, home, mcp):
    pipeline = assist_pipeline.async_get_pipeline(home.hass)
    await assist_pipeline.async_update_pipeline(
        home.hass, pipeline, conversation_engine="conversation.gone"
    )
    with pytest.raises(HomeAssistantError, match=r"conversation\.gone is missing"):
        await chat(mcp, "How are you?")


async def test_the_brain_has_one_history_for_speech_and_typing(
    home,
    brain,  # noqa: F811
    services,  # noqa: F811
    mcp,
):
    await link(home, brain, mcp)
    await services.script(transcript="My cat is called Miso.", reply="How sweet.")
    await mcp.ask()
    await mcp.until(lambda: mcp.attributes("reply").get("text") == "How sweet.", 20)
    latency = mcp.state("latency")

    await services.script(reply="[[ch: silent/shy]] Miso, of course.")
    assert await chat(mcp, "What is her name?") == "Miso, of course."
    assert "called Miso" in str((await services.requests())["chat"][-1])
    await mcp.until(lambda: mcp.robot.face == "embarrassed")
    assert mcp.state("latency") == latency
    await chat(mcp, "be quiet")
    assert mcp.state("scene_mode") != "voice"


async def test_typing_reaches_the_brain_while_the_room_is_asked_a_question(
    home,
    brain,  # noqa: F811
    services,  # noqa: F811
    mcp,
):
    await link(home, brain, mcp)
    await services.script(reply="From the brain.")
    await mcp.call("satellite", "start_conversation", start_message="Tea?")
    assert await chat(mcp, "Who is this?", aloud=False) == "From the brain."
    await mcp.robot.hear(REQUEST)
    await mcp.until(lambda: mcp.attributes("reply").get("text") == "It is noon.", 20)
