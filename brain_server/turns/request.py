"""What a client asks of a turn."""

from dataclasses import dataclass
from typing import Self

import probatio as vol

from ..chat.types import Situation, ToolSpec
from ..errors import RequestError

# How long a pause must be to end a request. The default lets one of 700 ms pass,
# with time to notice the sound that ends it.
PATIENCE_MS = {"aggressive": 400, "default": 710, "relaxed": 1250}
LONG_FORM_PATIENCE_MS = 3000
MAX_REQUEST_MS = 30_000
MAX_LONG_FORM_MS = 50_000

MAX_TEXT_CHARACTERS = 20_000
MAX_NAME_CHARACTERS = 200
MAX_VOCABULARY = 2500
MAX_PEOPLE = 50
# Each exposed script is a tool.
MAX_TOOLS = 1024

_NAME = vol.All(str, vol.Length(max=MAX_NAME_CHARACTERS))
_TOOL = {"name": _NAME, "description": str, "parameters": dict}
_SCHEMA = vol.Schema(
    {
        "robot": vol.All(_NAME, vol.Length(min=1)),
        "language": _NAME,
        "text": vol.Any(None, vol.All(str, vol.Length(max=MAX_TEXT_CHARACTERS))),
        "aloud": bool,
        "patience": vol.In(PATIENCE_MS),
        "long_form": bool,
        "mode": _NAME,
        "led_mode": _NAME,
        "at_home": bool,
        vol.Optional("child_safe"): bool,
        vol.Optional("guest"): bool,
        vol.Optional("people"): vol.All(
            [_NAME], vol.Length(max=MAX_PEOPLE), vol.Coerce(tuple)
        ),
        vol.Optional("shaking"): bool,
        "time_zone": vol.Any(None, _NAME),
        "place": _NAME,
        "instructions": str,
        "tools": vol.All([_TOOL], vol.Length(max=MAX_TOOLS)),
        "vocabulary": vol.All([_NAME], vol.Length(max=MAX_VOCABULARY)),
        "voice": vol.Any(None, _NAME),
    },
    required=True,
    extra=vol.REMOVE_EXTRA,
)


@dataclass(frozen=True, kw_only=True)
class TurnRequest:
    """One turn's circumstances. With `text`, there is nothing to listen to."""

    situation: Situation
    text: str | None = None
    aloud: bool = True
    patience: str = "default"
    vocabulary: tuple[str, ...] = ()
    voice: str | None = None

    @classmethod
    def from_dict(cls, data: object) -> Self:
        """Read a `start` message's request, or raise `RequestError`."""
        try:
            fields = _SCHEMA(data)
        except vol.Invalid as error:
            # Only the path: the message may quote the value.
            path = ".".join(map(str, ["request", *error.path]))
            raise RequestError(f"{path} is missing, too long or invalid") from None
        fields["tools"] = tuple(ToolSpec(**tool) for tool in fields["tools"])
        return cls(
            text=fields.pop("text"),
            aloud=fields.pop("aloud"),
            patience=fields.pop("patience"),
            vocabulary=tuple(fields.pop("vocabulary")),
            voice=fields.pop("voice"),
            situation=Situation(**fields),
        )

    @property
    def patience_ms(self) -> int:
        """How long a pause must be to end the request."""
        if self.situation.long_form:
            return LONG_FORM_PATIENCE_MS
        return PATIENCE_MS[self.patience]

    @property
    def longest_ms(self) -> int:
        """How long the request may last."""
        return MAX_LONG_FORM_MS if self.situation.long_form else MAX_REQUEST_MS
