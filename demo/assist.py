"""Making the brain Assist's ears and voice."""

from .api import DOMAIN, FLOWS, Api, Json
from .brain import Brain
from .errors import DemoError
from .home_assistant import LAMP
from .waiting import wait_for

AGENT = "conversation.home_assistant"
LANGUAGE = "en"
PIPELINE = "Stack-chan"


async def set_up_assist(api: Api, brain: Brain) -> None:
    """Add the brain, prefer a pipeline that uses it, and expose the lamp."""
    await _add_brain(api, brain)
    await _prefer_pipeline(api)
    await api.command(
        "homeassistant/expose_entity",
        assistants=["conversation"],
        entity_ids=[LAMP],
        should_expose=True,
    )
    # The first question would otherwise wait for the agent's sentences to load.
    await api.command(
        "conversation/process", text="Is the desk lamp on?", language=LANGUAGE
    )


async def _add_brain(api: Api, brain: Brain) -> None:
    if stt := await _brain_entity(
        api, "stt"
    ):  # from an earlier run, perhaps on another port
        start = {"handler": DOMAIN, "entry_id": stt["config_entry_id"]}
        form = await api.request("POST", FLOWS, start)
    else:
        form = await api.open_flow("brain")
    result = await api.submit(form, url=brain.url, token=brain.token)
    if result["type"] == "form":
        raise DemoError(f"Home Assistant could not add the brain: {result['errors']}")


async def _brain_entity(api: Api, domain: str) -> Json | None:
    entities = await api.entities()
    return next((e for e in entities if e["entity_id"].startswith(f"{domain}.")), None)


async def _engine(api: Api, domain: str) -> Json:
    """Return the pipeline's settings for the brain's `stt` or `tts` entity."""

    async def settings() -> Json | None:
        entity = await _brain_entity(api, domain)
        engines = await api.command(f"{domain}/engine/list", language=LANGUAGE)
        for engine in engines["providers"]:
            if entity and engine["engine_id"] == entity["entity_id"]:
                return {
                    f"{domain}_engine": engine["engine_id"],
                    f"{domain}_language": next(
                        iter(engine["supported_languages"]), LANGUAGE
                    ),
                }
        return None

    return await wait_for(settings, f"the brain's {domain} entity")


async def _prefer_pipeline(api: Api) -> None:
    engines = await _engine(api, "stt") | await _engine(api, "tts")
    existing = await api.command("assist_pipeline/pipeline/list")
    if any(pipeline["name"] == PIPELINE for pipeline in existing["pipelines"]):
        return
    pipeline = await api.command(
        "assist_pipeline/pipeline/create",
        name=PIPELINE,
        language=LANGUAGE,
        conversation_engine=AGENT,
        conversation_language=LANGUAGE,
        tts_voice=None,
        wake_word_entity=None,
        wake_word_id=None,
        **engines,
    )
    await api.command(
        "assist_pipeline/pipeline/set_preferred", pipeline_id=pipeline["id"]
    )
