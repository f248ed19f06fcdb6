"""The actions of reflexes."""

from ..action import Action

ACTIONS: dict[str, Action] = {}
