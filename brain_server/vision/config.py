"""The `[sight]` table of the configuration."""

from dataclasses import dataclass
from typing import Any

SIGHT_SCHEMA: dict[Any, Any] = {}


@dataclass(frozen=True)
class SightSettings:
    """Which face models to use."""
