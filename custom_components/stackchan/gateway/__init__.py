"""A robot that stays with its owner's stackchan-mcp gateway, whose client we are."""

from .hook import CLIP_PATH, async_setup_hook
from .settings import GatewaySettings
from .watcher import GatewayWatcher

__all__ = ["CLIP_PATH", "GatewaySettings", "GatewayWatcher", "async_setup_hook"]
