"""Thinking: a persona, engines tried in order, tools and history."""

from .assembly import build_chat
from .service import Chat

__all__ = ["Chat", "build_chat"]
