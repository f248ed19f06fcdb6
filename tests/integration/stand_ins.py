"""Scripted Assist engines, and the sounds that tests play and expect."""

import asyncio
import io
import wave
from pathlib import Path

import numpy as np
from homeassistant.components import conversation, stt, tts
from homeassistant.helpers import llm

from tests.brain.process import decode, pcm

# Spoken by Piper's LJSpeech voice, at the level of the robot's microphone.
SPEECH = Path(__file__).with_name("speech")
REQUEST = pcm(decode(SPEECH / "request.opus"))
YES = pcm(decode(SPEECH / "yes.opus"))
TONE_RATE = 22050


def tone(seconds, rate=TONE_RATE, hertz=1000, level=0.3):
    return pcm(
        level * np.sin(np.arange(round(seconds * rate)) * 2 * np.pi * hertz / rate)
    )


def wav(samples, rate=TONE_RATE):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, rate, 0, "NONE", ""))
        writer.writeframes(samples)
    return file.getvalue()


def samples_of(played):
    return np.frombuffer(bytes(played), "<i2").astype(float)


def audible_seconds(played, rate=24000):
    """Return how long a tone sounds, to the nearest 10 ms."""
    samples = samples_of(played)
    blocks = samples[: len(samples) // 240 * 240].reshape(-1, 240)
    return (blocks.std(axis=1) > 300).sum() * 240 / rate


def loudness(played):
    samples = samples_of(played)
    return samples[len(samples) // 4 : len(samples) // 2].std()


class Ears(stt.SpeechToTextEntity):
    _attr_name = "ears"
    supported_languages = ("en",)
    supported_formats = (stt.AudioFormats.WAV,)
    supported_codecs = (stt.AudioCodecs.PCM,)
    supported_bit_rates = (stt.AudioBitRates.BITRATE_16,)
    supported_sample_rates = (stt.AudioSampleRates.SAMPLERATE_16000,)
    supported_channels = (stt.AudioChannels.CHANNEL_MONO,)

    def __init__(self):
        self.transcript = "what time is it now"
        self.broken = False
        self.received = bytearray()
        self.finished = 0

    async def async_process_audio_stream(self, metadata, stream):
        async for chunk in stream:
            self.received += chunk
        self.finished += 1
        if self.broken:
            return stt.SpeechResult(None, stt.SpeechResultState.ERROR)
        return stt.SpeechResult(self.transcript, stt.SpeechResultState.SUCCESS)


class Voice(tts.TextToSpeechEntity):
    """Sounds a tone for each piece of text, in a WAV stream of length zero."""

    _attr_name = "voice"
    _attr_default_language = "en"
    _attr_supported_languages = ("en",)

    def __init__(self):
        self.seconds = 0.5
        self.broken = False
        self.delay = 0
        self.audio = None
        self.texts = []

    async def async_stream_tts_audio(self, request):
        async def audio():
            if self.broken:
                raise ConnectionError
            await asyncio.sleep(self.delay)
            yield wav(b"", 16000 if self.audio else TONE_RATE)
            async for text in request.message_gen:
                self.texts.append(text)
                yield self.audio or tone(self.seconds)

        return tts.TTSAudioResponse("wav", audio())


class Agent(conversation.ConversationEntity):
    """Streams a script. A step is a text, a tool call or a coroutine function."""

    _attr_name = "agent"
    _attr_supports_streaming = True
    supported_languages = "*"

    def __init__(self):
        self.replies = []
        self.requests = []
        self.logs = []

    async def _async_handle_message(self, user_input, chat_log):
        self.requests.append(user_input)
        self.logs.append(chat_log)
        await chat_log.async_provide_llm_data(
            user_input.as_llm_context("test"),
            llm.LLM_API_ASSIST,
            None,
            user_input.extra_system_prompt,
        )
        steps = self.replies.pop(0) if self.replies else ["It is noon."]

        async def deltas():
            yield {"role": "assistant"}
            for step in steps:
                if isinstance(step, str):
                    yield {"content": step}
                elif isinstance(step, llm.ToolInput):
                    yield {"tool_calls": [step]}
                    yield {"role": "assistant"}
                else:
                    await step()
                await asyncio.sleep(0)

        async for _ in chat_log.async_add_delta_content_stream(
            self.entity_id, deltas()
        ):
            pass
        return conversation.async_get_result_from_chat_log(user_input, chat_log)
