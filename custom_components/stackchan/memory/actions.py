"""The actions of memory."""

from ..action import Action

ACTIONS: dict[str, Action] = {}
