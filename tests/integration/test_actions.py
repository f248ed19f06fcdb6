"""Gestures, looking, captions and the tour: as actions, and as tools for a model."""

import probatio
import pytest
from homeassistant.core import Context
from homeassistant.exceptions import (
    HomeAssistantError,
    ServiceValidationError,
    Unauthorized,
)
from homeassistant.helpers import llm

from custom_components.stackchan.body import Gesture
from custom_components.stackchan.const import DOMAIN

pytestmark = pytest.mark.usefixtures("clock")


async def test_each_gesture_is_different_and_ends_at_rest(mcp):
    await mcp.act("look", yaw=80, pitch=10)
    await mcp.until(lambda: mcp.robot.yaw == 80)
    performances = set()
    for gesture in Gesture:
        mcp.robot.tool_calls.clear()
        await mcp.act("gesture", gesture=gesture.value)
        await mcp.until(lambda: mcp.calls("set_head_angles")[1:])
        await mcp.until(
            lambda: (
                mcp.calls("set_head_angles")[-1]
                == {"yaw": 80, "pitch": 10, "speed_dps": 120}
            )
        )
        performances.add(str(mcp.calls("set_head_angles")[0]))
    assert len(performances) == len(Gesture)
    await mcp.until(lambda: mcp.robot.face == "idle")
    assert (mcp.robot.speaker.frames_received, mcp.robot.sounds) == (0, [])


async def test_a_gesture_works_on_factory_firmware_only_in_a_conversation(factory):
    with pytest.raises(HomeAssistantError, match="only during a conversation"):
        await factory.act("gesture", gesture="happy")
    await factory.wake()
    await factory.until(lambda: factory.state("connected") == "on")
    await factory.act("gesture", gesture="happy")
    await factory.until(
        lambda: factory.robot.face == "happy" and factory.robot.yaw != 0
    )


async def test_look_keeps_the_axis_that_is_left_out(mcp):
    await mcp.act("look", pitch=70)
    await mcp.act("look", yaw="-20.4")
    await mcp.until(lambda: (mcp.robot.yaw, mcp.robot.pitch) == (-20, 70))
    assert (mcp.state("head_yaw"), mcp.state("head_pitch")) == ("-20", "70")


async def test_a_caption_lifts_the_avatar_while_it_shows(mcp):
    text = 'Say "hi" <b>{{ 1 }}</b> \\ 你好'
    await mcp.select("face", "happy")
    await mcp.act("caption", message=text, duration=1)
    await mcp.until(lambda: mcp.robot.caption == text)
    await mcp.until(lambda: mcp.robot.face == "happy")


async def test_the_tour_can_be_cut_short_by_choosing_a_face(mcp):
    await mcp.act("demo")
    await mcp.until(lambda: mcp.robot.face == "happy" and mcp.robot.yaw != 0)
    assert len(set(mcp.robot.leds)) > 6
    await mcp.select("face", "sad")
    await mcp.until(lambda: mcp.robot.face == "sad", timeout=1)


async def test_an_action_takes_any_entity_and_several_robots(home, mcp, factory):
    targets = [
        mcp.entities["privacy"],
        mcp.entities["leds"],
        factory.entities["battery"],
    ]
    response = await home.hass.services.async_call(
        DOMAIN,
        "say",
        {"entity_id": targets, "message": "Hi."},
        blocking=True,
        return_response=True,
    )
    assert response == {mcp.id: {"status": "spoken"}, factory.id: {"status": "queued"}}


async def test_bad_data_gets_a_translated_error(home, mcp):
    for action, data, message in [
        ("say", {}, "message must be a text of 1 to 2000"),
        ("say", {"message": " \n"}, "message must be a text"),
        ("say", {"message": ["a"]}, "message must be a text"),
        ("say", {"message": "x" * 2001}, "message must be a text"),
        (
            "say",
            {"message": "Hi", "quiet": "maybe"},
            "quiet must be one of: true, false",
        ),
        ("say", {"message": "Hi", "expires_in": -5}, "from one second to 7 days"),
        ("say", {"message": "Hi", "expires_in": 1e99}, "from one second to 7 days"),
        ("say", {"message": "Hi", "text": "Hi"}, "has no field text"),
        ("gesture", {"gesture": "moonwalk"}, "one of: nod, shake"),
        ("look", {}, "Give a yaw, a pitch or both"),
        ("look", {"pitch": -10}, "pitch must be a number from 5 to 85"),
        ("look", {"yaw": "nan"}, "yaw must be a number"),
        ("caption", {"message": "Hi", "duration": 0}, "from 1 to 600"),
    ]:
        with pytest.raises(ServiceValidationError, match=message) as error:
            await mcp.act(action, **data)
        assert error.value.translation_domain == DOMAIN
    with pytest.raises(ServiceValidationError, match="holds no Stack-chan robot"):
        await home.hass.services.async_call(
            DOMAIN, "demo", {"entity_id": "light.other"}, blocking=True
        )
    assert mcp.calls("set_head_angles") == []


async def test_a_read_only_user_cannot_move_the_robot(home, mcp, hass_read_only_user):
    with pytest.raises(Unauthorized):
        await home.hass.services.async_call(
            DOMAIN,
            "demo",
            {"device_id": mcp.id},
            blocking=True,
            context=Context(hass_read_only_user.id),
        )


async def test_an_agent_moves_the_robot_that_is_spoken_to(home, mcp, factory):
    home.agent.replies = [
        [
            llm.ToolInput("stackchan__look", {"yaw": 40, "pitch": -10}),
            llm.ToolInput("stackchan__gesture", {"gesture": "nod"}),
            llm.ToolInput("stackchan__show_face", {"face": "surprised"}),
            "There.",
        ]
    ]
    await mcp.ask()
    await mcp.until_hung_up()
    await mcp.until(
        lambda: (mcp.robot.yaw, mcp.robot.pitch, mcp.robot.face) == (40, 5, "surprised")
    )
    assert "small desk robot" in home.agent.logs[0].content[0].content
    assert factory.state("head_yaw") == "0"


async def test_an_agent_elsewhere_names_a_robot_and_gets_only_the_body(
    home, mcp, factory
):
    context = llm.LLMContext("test", None, "en", "conversation", None)
    api = await llm.async_get_api(home.hass, llm.LLM_API_ASSIST, context)
    ours = {tool.name for tool in api.tools if tool.integration == DOMAIN}
    assert ours == {"stackchan__look", "stackchan__show_face", "stackchan__gesture"}

    with pytest.raises(probatio.Invalid):
        await api.async_call_tool(llm.ToolInput("stackchan__look", {"yaw": 10}))
    await api.async_call_tool(
        llm.ToolInput(
            "stackchan__look", {"yaw": 10, "pitch": None, "robot": factory.entry.title}
        )
    )
    assert (mcp.state("head_yaw"), factory.state("head_yaw")) == ("0", "10")
