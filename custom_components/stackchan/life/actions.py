"""The actions of life."""

from ..action import Action

ACTIONS: dict[str, Action] = {}
