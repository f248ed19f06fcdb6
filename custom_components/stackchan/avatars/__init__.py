"""The face sets that a robot on MCP firmware can wear."""

from .keeper import AvatarKeeper

__all__ = ["AvatarKeeper"]
