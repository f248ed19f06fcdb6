"""Names shared across the integration."""

from typing import Final

DOMAIN: Final = "stackchan"
MANUFACTURER: Final = "M5Stack"

# A config entry is one robot, one brain, or one back end for `/voice-turn`.
CONF_KIND: Final = "kind"
KIND_BRAIN: Final = "brain"
KIND_ROBOT: Final = "robot"
KIND_VOICE_TURN: Final = "voice_turn"

# A robot's entry has this while the robot is reached through a gateway.
CONF_GATEWAY: Final = "gateway"
CONF_INFO: Final = "info"
CONF_PROFILE: Final = "profile"
CONF_TOKEN_HASH: Final = "token_hash"  # noqa: S105 - the name of a key

DISCOVERED_MAC: Final = "stackchan_mac"
