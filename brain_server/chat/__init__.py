"""Thinking: a persona, engines tried in order, tools, and the context budget."""

from .assembly import build_chat
from .service import Chat

__all__ = ["Chat", "build_chat"]
