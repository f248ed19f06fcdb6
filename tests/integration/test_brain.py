"""Home Assistant's side of the brain, against a real brain process."""

import asyncio
import io
import json
import socket
from datetime import timedelta
from ipaddress import ip_address

import pytest
from aiohttp import web
from homeassistant.components import stt, tts
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.config_entries import (
    SOURCE_REAUTH,
    SOURCE_ZEROCONF,
    ConfigEntryState,
)
from homeassistant.data_entry_flow import FlowResultType
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers.service_info.zeroconf import ZeroconfServiceInfo
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.common import async_fire_time_changed
from yarl import URL

from custom_components.stackchan.brain.wire import MAX_NAMES
from custom_components.stackchan.brain_coordinator import POLL_INTERVAL, RETRY_SECONDS
from custom_components.stackchan.const import DOMAIN
from custom_components.stackchan.diagnostics import async_get_config_entry_diagnostics
from custom_components.stackchan.vocabulary import async_get_vocabulary
from tests.brain.process import decode, pcm, run_brain, steady_models, stream, words

ENGINES = ("stt.stack_chan_brain_speech_to_text", "tts.stack_chan_brain_text_to_speech")
METADATA = stt.SpeechMetadata(
    "en",
    stt.AudioFormats.WAV,
    stt.AudioCodecs.PCM,
    stt.AudioBitRates.BITRATE_16,
    stt.AudioSampleRates.SAMPLERATE_16000,
    stt.AudioChannels.CHANNEL_MONO,
)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return steady_models(tmp_path_factory.mktemp("models"))


@pytest.fixture(scope="module")
def brain(tmp_path_factory, models):
    with run_brain(tmp_path_factory.mktemp("brain"), STACKCHAN_MODELS=models) as brain:
        brain.wait_until_ready()
        yield brain


@pytest.fixture
async def entry(home, brain):
    return await add(home, brain)


async def settle(hass):
    """Wait for every background task but the link, which never ends."""
    await hass.async_block_till_done()
    while tasks := [
        task
        for task in hass._background_tasks  # noqa: SLF001
        if "brain link" not in repr(task)
    ]:
        await asyncio.wait(tasks)
        await hass.async_block_till_done()


async def sign_in(home, form, brain):
    result = await home.submit(form, url=brain.url, token=brain.token)
    await settle(home.hass)
    return result


async def add(home, brain):
    return (await sign_in(home, await home.open_menu("brain"), brain))["result"]


async def discover(home, url, **properties):
    url = URL(url)
    address = ip_address(url.host)
    service = ZeroconfServiceInfo(
        ip_address=address,
        ip_addresses=[address],
        port=url.port,
        hostname="brain.local.",
        type="_stackchan-brain._tcp.local.",
        name="Brain._stackchan-brain._tcp.local.",
        properties=properties,
    )
    context = {"source": SOURCE_ZEROCONF}
    return await home.flows.async_init(DOMAIN, context=context, data=service)


def id_of(brain):
    return (brain.folder / "id").read_text()


def suggestions(form):
    return {
        str(key): key.description["suggested_value"]
        for key in form["data_schema"].schema
        if key.description
    }


def available(hass):
    """Return whether the engines are available, which must be both or neither."""
    (answer,) = {hass.states.get(each).state != "unavailable" for each in ENGINES}
    return answer


async def let_pass(hass, interval):
    async_fire_time_changed(hass, dt_util.utcnow() + interval + timedelta(seconds=1))
    await settle(hass)


async def speak(hass, text, **options):
    result = tts.async_create_stream(hass, ENGINES[1], "en-US", options)
    result.async_set_message_stream(stream(text))
    audio = b"".join([chunk async for chunk in result.async_stream_result()])
    return pcm(decode(io.BytesIO(audio)))


async def transcribe(hass, audio):
    engine = stt.async_get_speech_to_text_entity(hass, ENGINES[0])
    assert engine.check_metadata(METADATA)
    return await engine.internal_async_process_audio_stream(METADATA, stream(audio))


async def test_each_mistake_in_the_form_can_be_corrected(home, brain, aiohttp_server):
    stranger = await aiohttp_server(web.Application())
    stopped = await aiohttp_server(web.Application())
    nobody = str(stopped.make_url(""))
    await stopped.close()
    form = await home.open_menu("brain")
    for url, token, errors in [
        ("ftp://127.0.0.1", brain.token, {"url": "invalid_address"}),
        (nobody, brain.token, {"base": "cannot_connect"}),
        (str(stranger.make_url("")), brain.token, {"base": "not_a_brain"}),
        (brain.url, "wrong", {"token": "invalid_auth"}),
    ]:
        form = await home.submit(form, url=url, token=token)
        assert form["errors"] == errors
        assert suggestions(form)["url"] == url

    bare = brain.url.removeprefix("http://")
    result = await home.submit(form, url=f" {bare} ", token=f"{brain.token}\n")
    await settle(home.hass)
    assert result["type"] is FlowResultType.CREATE_ENTRY
    assert (result["data"]["url"], result["data"]["token"]) == (brain.url, brain.token)
    assert available(home.hass)


async def test_a_brain_is_added_once(home, brain, entry):
    result = await sign_in(home, await home.open_menu("brain"), brain)
    assert result["reason"] == "already_configured"


async def test_a_discovered_brain_needs_only_its_token(home, brain):
    assert (await discover(home, brain.url))["reason"] == "not_a_brain"
    form = await discover(home, brain.url, id=id_of(brain))
    assert suggestions(form) == {"url": brain.url}
    again = await discover(home, brain.url, id=id_of(brain))
    assert again["reason"] == "already_in_progress"
    result = await sign_in(home, form, brain)
    assert result["result"].state is ConfigEntryState.LOADED


async def test_an_announcement_cannot_move_a_known_brain(
    home, brain, entry, aiohttp_server
):
    impostor = await aiohttp_server(web.Application())
    result = await discover(home, impostor.make_url(""), id=id_of(brain))
    assert result["reason"] == "already_configured"
    assert entry.data["url"] == brain.url


async def test_reconfiguring_moves_the_entities_to_another_brain(
    hass, home, brain, entry, tmp_path
):
    with run_brain(tmp_path / "other") as other:
        second = await add(home, other)
        refused = await sign_in(home, await home.reconfigure(entry), other)
        assert refused["reason"] == "already_configured"
        await hass.config_entries.async_remove(second.entry_id)

        form = await home.reconfigure(entry)
        assert suggestions(form) == {"url": brain.url}
        assert (await sign_in(home, form, other))["reason"] == "reconfigure_successful"
        assert entry.data["url"] == other.url
        assert id_of(other) in entry.unique_id
        assert available(hass)


async def test_an_outage_and_then_a_new_token(hass, home, tmp_path, caplog):
    folder = tmp_path / "brain"
    with run_brain(folder) as brain:
        entry, port = await add(home, brain), URL(brain.url).port

    # Until the next poll, requests find out for themselves.
    assert (await transcribe(hass, bytes(2))).result is stt.SpeechResultState.ERROR
    with pytest.raises(HomeAssistantError, match="Cannot reach the brain"):
        await speak(hass, "The parcel has come.")
    assert "parcel" not in caplog.text
    await let_pass(hass, POLL_INTERVAL)
    assert not available(hass)
    assert not (await async_get_config_entry_diagnostics(hass, entry))["reachable"]

    assert await hass.config_entries.async_reload(entry.entry_id)
    await settle(hass)
    assert entry.state is ConfigEntryState.LOADED
    assert not available(hass)

    with run_brain(folder, '[[stt]]\nengine = "whisper"\nlanguages = ["de"]', port):
        await let_pass(hass, timedelta(seconds=RETRY_SECONDS))
        assert available(hass)
        assert entry.data["info"]["stt_languages"][0] == "de"

    (folder / "token").unlink()
    with run_brain(folder, port=port) as brain:
        await let_pass(hass, POLL_INTERVAL)
        assert not available(hass)
        (form,) = entry.async_get_active_flows(hass, {SOURCE_REAUTH})
        form = await home.submit(form, url=brain.url, token=entry.data["token"])
        assert form["errors"] == {"token": "invalid_auth"}
        assert (await sign_in(home, form, brain))["reason"] == "reauth_successful"
        assert available(hass)


async def test_set_up_does_not_wait_for_a_brain_that_hangs(hass, entry):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"http://127.0.0.1:{mute.getsockname()[1]}"
        hass.config_entries.async_update_entry(entry, data=entry.data | {"url": url})
        assert await hass.config_entries.async_reload(entry.entry_id)
        # Had set-up waited for the answer, it would have seen a time-out by now.
        assert (await async_get_config_entry_diagnostics(hass, entry))["reachable"]
        assert await hass.config_entries.async_unload(entry.entry_id)


async def test_what_is_spoken_is_transcribed(hass, entry):
    text = "What time is it in London?"
    result = await transcribe(hass, await speak(hass, text))
    assert result.result is stt.SpeechResultState.SUCCESS
    assert words(result.text) == words(text)
    assert (await transcribe(hass, bytes(32_000))).text == ""


async def test_voices_are_offered_and_checked(hass, entry):
    engine = hass.data[tts.DATA_COMPONENT].get_entity(ENGINES[1])
    assert engine.default_language == "en-US"
    (voice,) = engine.async_get_supported_voices("en-US")
    assert voice == tts.Voice("en_US-ljspeech-medium", "ljspeech (medium)")
    assert await speak(hass, "Hello.", voice=voice.voice_id)
    with pytest.raises(HomeAssistantError, match="No such voice"):
        await speak(hass, "Hello.", voice="nobody")
    hass.config.language = "de"
    assert engine.default_language == "de-DE"


async def test_diagnostics_hold_no_token(hass, brain, entry):
    report = await async_get_config_entry_diagnostics(hass, entry)
    assert report["reachable"]
    assert report["info"]["id"] == id_of(brain)
    assert brain.token not in json.dumps(report)


async def test_the_vocabulary_is_what_assist_knows(hass, home):
    fr.async_get(hass).async_create("Ground floor", aliases={"Downstairs"})
    ar.async_get(hass).async_create("Snug", aliases={"Den"})
    entities = er.async_get(hass)
    lamp = entities.async_get_or_create("light", "test", "1", original_name="Lamp")
    entities.async_update_entity(lamp.entity_id, aliases=[er.COMPUTED_NAME, "Luxo"])
    hass.states.async_set(lamp.entity_id, "on")
    for entity_id, name in [("fan.a", "Snug"), ("fan.b", "Fan"), ("fan.c", "Secret")]:
        hass.states.async_set(entity_id, "on", {"friendly_name": name})
    async_expose_entity(hass, "conversation", "fan.c", should_expose=False)
    expected = ["Ground floor", "Downstairs", "Snug", "Den", "Lamp", "Luxo", "Fan"]
    assert async_get_vocabulary(hass) == expected


async def test_an_exposed_name_is_heard_in_a_huge_home(hass, brain, entry, caplog):
    text = "Turn off the Nanoleaf."
    audio = await speak(hass, text)
    assert words((await transcribe(hass, audio)).text) != words(text)

    names = ["Nanoleaf", "Long " * 20, *(f"Sensor {n}" for n in range(MAX_NAMES))]
    for number, name in enumerate(names):
        hass.states.async_set(f"light.n{number}", "on", {"friendly_name": name})
    assert words((await transcribe(hass, audio)).text) == words(text)
    assert "nanoleaf" not in (brain.log + caplog.text).lower()
