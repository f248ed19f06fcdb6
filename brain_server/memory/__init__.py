"""What the household has said, and what is known about it, in one SQLite file."""

from .commands import Command
from .config import MEMORY_SCHEMA, MemorySettings
from .facts import Fact
from .recent import Exchange
from .recollection import Recollection
from .service import Memory

__all__ = [
    "MEMORY_SCHEMA",
    "Command",
    "Exchange",
    "Fact",
    "Memory",
    "MemorySettings",
    "Recollection",
]
