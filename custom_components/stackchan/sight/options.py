"""What the user has chosen on the Sight page of a robot's options."""

from dataclasses import dataclass
from typing import Self

from homeassistant.config_entries import ConfigEntry

PAGE = "sight"


@dataclass(frozen=True, slots=True)
class Options:
    """All that reveals or keeps anything is off until it is asked for."""

    absence_minutes: float = 5
    observe: bool = False
    observe_minutes: float = 30
    expression: bool = False
    double_pat_photo: bool = False
    # Zero keeps photos for ever.
    album_days: float = 0

    @classmethod
    def of(cls, entry: ConfigEntry) -> Self:
        """Return a robot's options as they are now."""
        return cls(**entry.options.get(PAGE, {}))
