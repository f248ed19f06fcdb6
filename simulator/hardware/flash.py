"""The settings that survive a reboot."""

import uuid
from dataclasses import dataclass, field


@dataclass
class Flash:
    """NVS, with a count of the writes that wear it."""

    addresses: dict[str, str]
    client_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    protocol_version: int = 1
    volume: int = 70
    brightness: int = 75
    theme: str = "light"
    touch_enabled: bool = True
    writes: int = 0

    def write(self, key: str, value: object) -> None:
        """Store an address or a setting."""
        self.writes += 1
        if key in self.addresses:
            self.addresses[key] = str(value)
        else:
            setattr(self, key, value)
