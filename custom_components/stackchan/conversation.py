"""Conversation agents for any Assist pipeline: our brain, or a voice-turn back end."""

import logging
from abc import abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing, nullcontext
from dataclasses import replace
from typing import Literal, override

from homeassistant.components import conversation
from homeassistant.config_entries import ConfigEntry
from homeassistant.const import MATCH_ALL
from homeassistant.core import HomeAssistant
from homeassistant.helpers import intent, llm
from homeassistant.helpers.device_registry import DeviceEntryType, DeviceInfo
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .brain import BrainError, BrainTurn, Draft, ToolCall, TurnRequest, Words
from .brain_coordinator import BrainCoordinator
from .const import DOMAIN
from .coordinator import loaded_robots
from .entity import BrainEntity
from .understanding import Answer, intents, tools
from .understanding.caller import Caller, agent_confirmation, typed_conversation
from .understanding.replies import reply
from .understanding.spelling import Language
from .understanding.voice_turn import VoiceTurnClient
from .voice.discretion import later, watching_for_guests

_LOGGER = logging.getLogger(__name__)

PARALLEL_UPDATES = 0
MAX_TEXT_CHARACTERS = 4000
MAX_SPEAKER_CHARACTERS = 64

type Delta = (
    conversation.AssistantContentDeltaDict | conversation.ToolResultContentDeltaDict
)


class WithheldError(Exception):
    """A guest has walked in on a reply that was made for the household."""


async def async_setup_entry(
    hass: HomeAssistant,
    entry: ConfigEntry[BrainCoordinator | VoiceTurnClient],
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the entry's one agent."""
    back_end = entry.runtime_data
    if isinstance(back_end, BrainCoordinator):
        async_add_entities([BrainAgent(back_end, "conversation")])
    else:
        async_add_entities([VoiceTurnAgent(entry, back_end)])


class Agent(conversation.ConversationEntity):
    """Home Assistant answers what it can by itself, and the back end the rest."""

    _attr_supports_streaming = True
    _attr_supported_features = conversation.ConversationEntityFeature.CONTROL

    @property
    @override
    def supported_languages(self) -> Literal["*"]:
        return MATCH_ALL

    @override
    async def async_prepare(self, language: str | None = None) -> None:
        await intents.warm_up(self.hass, language or self.hass.config.language)

    @override
    async def _async_handle_message(
        self, user_input: conversation.ConversationInput, chat_log: conversation.ChatLog
    ) -> conversation.ConversationResult:
        speaker = user_input.device_id or chat_log.conversation_id
        # Nobody in the room may say yes to what was typed.
        typed = chat_log.conversation_id == typed_conversation(user_input.device_id)
        caller = Caller(
            user_input.language,
            agent_confirmation(
                self.hass, chat_log.conversation_id if typed else speaker
            ),
            user_input.device_id,
            user_input.satellite_id,
            user_input.context,
        )
        caller.confirmation.begin_turn()
        if (answer := await self._answer_at_home(caller, user_input.text)) is None:
            answer = await self._stream(caller, user_input, speaker, chat_log)
        else:
            chat_log.async_add_assistant_content_without_tools(
                conversation.AssistantContent(self.entity_id, answer.text)
            )
        response = intent.IntentResponse(user_input.language)
        if answer.understood:
            response.async_set_speech(answer.text)
        else:
            response.async_set_error(
                intent.IntentResponseErrorCode.FAILED_TO_HANDLE, answer.text
            )
        return conversation.ConversationResult(
            response, chat_log.conversation_id, answer.expects_answer
        )

    @abstractmethod
    def _think(
        self, caller: Caller, user_input: conversation.ConversationInput, speaker: str
    ) -> AsyncGenerator[Delta]:
        """Yield the back end's reply, or raise BrainError."""

    async def _answer_at_home(self, caller: Caller, text: str) -> Answer | None:
        if len(text) > MAX_TEXT_CHARACTERS:
            return Answer(
                reply("too long", Language.nearest(caller.language)), understood=False
            )
        deed = caller.confirmation.answer(text) or await intents.recognise(
            self.hass, caller, text
        )
        return None if deed is None else await deed()

    async def _stream(
        self,
        caller: Caller,
        user_input: conversation.ConversationInput,
        speaker: str,
        chat_log: conversation.ChatLog,
    ) -> Answer:
        said, understood = "", True

        async def deltas() -> AsyncGenerator[Delta]:
            nonlocal said, understood
            yield {"role": "assistant"}
            thoughts = self._think(caller, user_input, speaker[:MAX_SPEAKER_CHARACTERS])
            try:
                async with aclosing(thoughts):
                    async for delta in thoughts:
                        said += str(delta.get("content") or "")
                        yield delta
                last_words = caller.confirmation.ask(said)
            except WithheldError:
                said, last_words = "", later(caller.language)
            except BrainError as error:
                # Another back end's reason may quote the user.
                _LOGGER.warning("%s failed: %s", self.entity_id, type(error).__name__)
                _LOGGER.debug("The reason was: %s", error)
                understood = False
                last_words = reply("no brain", Language.nearest(caller.language))
            if last_words:
                yield {"content": f" {last_words}" if said else last_words}
                said = f"{said.rstrip()} {last_words}"

        async with aclosing(deltas()) as stream:
            async for _ in chat_log.async_add_delta_content_stream(
                self.entity_id, stream
            ):
                pass
        return Answer(
            said.strip(),
            expects_answer=chat_log.continue_conversation
            or caller.confirmation.pending,
            understood=understood,
        )


class BrainAgent(BrainEntity, Agent):
    """Our brain's model, with Home Assistant's Assist tools."""

    @property
    @override
    def available(self) -> bool:
        # With the brain down it still serves intents, and apologises for the rest.
        return True

    @override
    async def _think(
        self, caller: Caller, user_input: conversation.ConversationInput, speaker: str
    ) -> AsyncGenerator[Delta]:
        offer = await tools.offer(self.hass, caller)
        prompts = (offer.instructions, user_input.extra_system_prompt)
        request = TurnRequest(
            robot=speaker,
            language=caller.language,
            text=user_input.text,
            aloud=False,
            time_zone=self.hass.config.time_zone,
            place=self.hass.config.location_name,
            instructions="\n".join(filter(None, prompts)),
            tools=offer.tools,
        )
        robots = {each.device_id: each for each in loaded_robots(self.hass)}
        if robot := robots.get(user_input.device_id or ""):
            request = replace(
                request,
                robot=robot.mac,
                child_safe=robot.life.data.child_safe,
                guest=robot.body.policy.has_guest,
                people=robot.sight.names,
            )
        async with self.coordinator.link.turn(request) as turn:
            with (
                watching_for_guests(robot, turn.note_guest) if robot else nullcontext()
            ):
                async with aclosing(self._follow(caller, turn)) as deltas:
                    async for delta in deltas:
                        yield delta
        if turn.withheld:
            raise WithheldError

    async def _follow(self, caller: Caller, turn: BrainTurn) -> AsyncGenerator[Delta]:
        async for event in turn:
            match event:
                case Draft(number):
                    turn.claim(number, handled=False)
                case Words(text):
                    yield {"content": text}
                case ToolCall(call_id, name, arguments):
                    call = llm.ToolInput(name, arguments, external=True)
                    yield {"tool_calls": [call]}
                    result = await tools.run_tool(self.hass, caller, name, arguments)
                    turn.tool_result(call_id, result)
                    yield {
                        "role": "tool_result",
                        "tool_call_id": call.id,
                        "tool_name": name,
                        "result": llm.ToolResult(result, error="error" in result),
                    }
                    yield {"role": "assistant"}


class VoiceTurnAgent(Agent):
    """Any back end that takes a text and gives a reply. It has no tools of ours."""

    _attr_has_entity_name = True
    _attr_name = None

    def __init__(self, entry: ConfigEntry, client: VoiceTurnClient) -> None:
        self._client = client
        self._attr_unique_id = entry.entry_id
        self._attr_device_info = DeviceInfo(
            entry_type=DeviceEntryType.SERVICE,
            identifiers={(DOMAIN, entry.entry_id)},
            name=entry.title,
        )

    @override
    async def _think(
        self, caller: Caller, user_input: conversation.ConversationInput, speaker: str
    ) -> AsyncGenerator[Delta]:
        yield {"content": await self._client.reply(user_input.text, speaker)}
