"""Saying a command again when it was misheard, as a person would.

The brain's voice is different in every take, and Whisper mishears some takes.
"""

import re
import warnings

import pytest

from demo.waiting import wait_for

TAKES = 6


async def say_until_understood(api, text, speak):
    """Call `speak` until Assist's transcript is the text. Nothing else is retried."""
    for _ in range(TAKES):
        heard = await _next_transcript(api, speak)
        if _words(heard) == _words(text):
            return
        warnings.warn(f"{text!r} was heard as {heard!r}", stacklevel=2)
    pytest.fail(f"{text!r} was misheard {TAKES} times")


async def _next_transcript(api, speak):
    earlier = await _transcripts(api)
    await speak()

    async def later():
        return [
            text
            for run, text in (await _transcripts(api)).items()
            if run not in earlier
        ]

    return (await wait_for(later, "a transcript"))[0]


async def _transcripts(api):
    async with api.commands() as commands:
        pipelines = await commands.send("assist_pipeline/pipeline/list")
        pipeline = {"pipeline_id": pipelines["preferred_pipeline"]}
        runs = await commands.send("assist_pipeline/pipeline_debug/list", **pipeline)
        transcripts = {}
        for run in (run["pipeline_run_id"] for run in runs["pipeline_runs"]):
            record = await commands.send(
                "assist_pipeline/pipeline_debug/get", **pipeline, pipeline_run_id=run
            )
            for event in record["events"]:
                if event["type"] == "stt-end":
                    transcripts[run] = event["data"]["stt_output"]["text"]
        return transcripts


def _words(text):
    return re.findall(r"\w+", text.lower())
