"""The actions of avatars."""

from ..action import Action

ACTIONS: dict[str, Action] = {}
