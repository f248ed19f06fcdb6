"""The actions of sight."""

from ..action import Action

ACTIONS: dict[str, Action] = {}
