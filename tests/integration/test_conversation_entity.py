import asyncio
import json

import pytest
from aiohttp import web
from homeassistant.components import conversation
from homeassistant.core import Context
from homeassistant.helpers import entity_registry as er

from custom_components.stackchan.brain_coordinator import linked_brain
from custom_components.stackchan.diagnostics import async_get_config_entry_diagnostics
from custom_components.stackchan.understanding.caller import typed_conversation
from tests.brain.process import run_brain
from tests.stand_ins.process import run_stand_ins

from .house import House

APOLOGY = "Sorry, I can't reach my brain right now."


def talker(hass, entry):
    entities = er.async_entries_for_config_entry(er.async_get(hass), entry.entry_id)
    (agent,) = (each.entity_id for each in entities if each.domain == "conversation")

    async def talk(text, conversation_id="kitchen"):
        result = await conversation.async_converse(
            hass, text, conversation_id, Context(), "en", agent
        )
        return result.response.speech["plain"]["speech"], result.continue_conversation

    return talk


async def test_the_brain_is_an_agent_for_any_pipeline(home, tmp_path):
    house = House(home.hass)
    with run_stand_ins() as services:
        config = services.config("stt", "chat", "tts")
        with run_brain(tmp_path, config) as brain:
            form = await home.open_menu("brain")
            added = await home.submit(form, url=brain.url, token=brain.token)
            async with asyncio.timeout(30):
                while not linked_brain(home.hass):  # noqa: ASYNC110
                    await asyncio.sleep(0.05)
            talk = talker(home.hass, added["result"])

            await services.script(reply="Sure, why?")
            assert await talk("I like plums") == ("Sure, why?", True)
            for conversation_id, remembered in (("kitchen", True), ("attic", False)):
                await services.script(reply="Fine.")
                await talk("And then", conversation_id)
                assert ("plums" in json.dumps(await services.requests())) is remembered

            # The stand-in model always names "lamp".
            house.add("lock", "Lamp", "locked")
            await services.script(reply="Like jokes?", tool="intent__HassTurnOff")
            assert await talk("Let my friend in") == (
                "Like jokes? Unlock Lamp?",
                True,
            )
            await services.script(reply="Yes what.")
            assert await talk("yes", "attic") == ("Yes what.", False)
            assert house.calls == []
            assert await talk("yes") == ("Done.", False)
            assert house.calls == [("unlock", "lock.lamp")]

    assert await talk("Tell me a joke") == (APOLOGY, False)
    await talk("turn off the desk lamp")
    assert house.calls[1:] == [("turn_off", "light.desk_lamp")]


@pytest.fixture
async def back_end(home, aiohttp_server):
    async def turn(request):
        if request.headers.get("Authorization") != f"Bearer {server.token}":
            raise web.HTTPUnauthorized
        server.turns.append(await request.json())
        return web.json_response(server.answer)

    app = web.Application()
    app.router.add_post("/voice-turn", turn)
    server = await aiohttp_server(app)
    server.token, server.turns, server.answer = "sesame", [], {"reply": "Hi."}
    return server


async def test_any_voice_turn_back_end_is_an_agent(
    home, back_end, unused_tcp_port, caplog
):
    house, url = House(home.hass), f"127.0.0.1:{back_end.port}"
    form = await home.open_menu("voice_turn")
    for fields, errors in (
        ({"url": "ftp://127.0.0.1"}, {"url": "invalid_url"}),
        ({"url": f"127.0.0.1:{unused_tcp_port}"}, {"base": "no_answer"}),
        ({"url": f"{url}/elsewhere"}, {"base": "turn_failed"}),
        ({"url": url}, {"token": "token_refused"}),
    ):
        assert (await home.submit(form, **fields))["errors"] == errors
    entry = (await home.submit(form, url=url, token="sesame"))["result"]
    again = await home.submit(await home.open_menu("voice_turn"), url=url)
    assert again["reason"] == "already_configured"
    assert not entry.supports_options

    talk = talker(home.hass, entry)
    await talk("turn off the desk lamp")
    assert house.calls == [("turn_off", "light.desk_lamp")]
    assert await talk("I like plums") == ("Hi.", False)
    assert back_end.turns[1:] == [
        {"text": "I like plums", "deviceId": "kitchen", "via": "local"}
    ]
    assert "too long" in (await talk("plums " * 1000))[0]
    assert await async_get_config_entry_diagnostics(home.hass, entry) == {
        "encrypted": False,
        "has_token": True,
    }

    back_end.token = "changed"
    assert await talk("I like plums") == (APOLOGY, False)
    saved = await home.submit(await home.reconfigure(entry), url=url, token="changed")
    assert saved["reason"] == "back_end_saved"
    await home.hass.async_block_till_done()
    back_end.answer = {"reply": "", "face": "nod"}
    assert await talk("I like plums") == ("", False)
    back_end.answer = {"reply": 7}
    assert await talk("I like plums") == (APOLOGY, False)
    assert "plums" not in caplog.text


async def test_a_spoken_yes_does_not_answer_a_typed_question(home, back_end, mcp):
    hass, house = home.hass, House(home.hass)
    house.add("lock", "Door", "locked")
    form = await home.open_menu("voice_turn")
    url = str(back_end.make_url("/voice-turn"))
    entry = (await home.submit(form, url=url, token="sesame"))["result"]
    (agent,) = er.async_entries_for_config_entry(er.async_get(hass), entry.entry_id)

    async def talk(text, conversation_id):
        await conversation.async_converse(
            hass, text, conversation_id, Context(), "en", agent.entity_id, mcp.id
        )

    await talk("Unlock the door", typed_conversation(mcp.id))
    await talk("yes", "spoken")
    assert house.calls == []
    await talk("yes", typed_conversation(mcp.id))
    assert house.calls == [("unlock", "lock.door")]
