"""The brain server's client, free of Home Assistant imports."""

from .client import BrainClient
from .errors import BrainAuthError, BrainError, BrainUnreachableError
from .info import BrainInfo, BrainVoice

__all__ = [
    "BrainAuthError",
    "BrainClient",
    "BrainError",
    "BrainInfo",
    "BrainUnreachableError",
    "BrainVoice",
]
