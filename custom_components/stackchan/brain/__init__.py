"""The brain server's client, free of Home Assistant imports."""

from .client import BrainClient
from .errors import BrainAuthError, BrainError, BrainUnreachableError
from .info import BrainInfo, BrainVoice
from .link import BrainLink
from .messages import (
    Audio,
    Committed,
    Cue,
    Done,
    Draft,
    SpeechEnded,
    SpeechStarted,
    Tool,
    ToolCall,
    TurnEvent,
    TurnRequest,
    Words,
)
from .turn import BrainTurn

__all__ = [
    "Audio",
    "BrainAuthError",
    "BrainClient",
    "BrainError",
    "BrainInfo",
    "BrainLink",
    "BrainTurn",
    "BrainUnreachableError",
    "BrainVoice",
    "Committed",
    "Cue",
    "Done",
    "Draft",
    "SpeechEnded",
    "SpeechStarted",
    "Tool",
    "ToolCall",
    "TurnEvent",
    "TurnRequest",
    "Words",
]
