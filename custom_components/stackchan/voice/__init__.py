"""Conversations and announcements: who has a robot's microphone and speaker."""

from .backends import Backends
from .conversation import Conversation
from .outbox import MAX_MESSAGE_LENGTH, Announcement, Outbox, Outcome

__all__ = [
    "MAX_MESSAGE_LENGTH",
    "Announcement",
    "Backends",
    "Conversation",
    "Outbox",
    "Outcome",
]
