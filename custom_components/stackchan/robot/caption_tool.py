"""The caption tool of patched firmware, whose arguments no release has fixed."""

from dataclasses import dataclass
from typing import Any, Self

from .mcp import ToolSchemas
from .models import clamp

MAX_DURATION = 2**31 - 1


@dataclass(frozen=True, slots=True)
class CaptionTool:
    """How to call the tool, as read from the schema that the robot lists."""

    name: str
    text_key: str
    duration_key: str | None
    duration_range: tuple[int, int]

    @classmethod
    def find(cls, tools: ToolSchemas) -> Self | None:
        """Return the first caption tool that takes a text."""
        for name, schema in tools.items():
            if "caption" not in name.lower():
                continue
            if not (texts := _properties(schema, "string")):
                continue
            required = schema.get("required")
            text_key = next(
                (
                    key
                    for key in texts
                    if isinstance(required, list) and key in required
                ),
                next(iter(texts)),
            )
            for key, number in _properties(schema, "integer").items():
                if any(hint in key for hint in ("duration", "_ms", "seconds")):
                    low = _bound(number, "minimum", 0)
                    high = _bound(number, "maximum", MAX_DURATION)
                    return cls(name, text_key, key, (low, high))
            return cls(name, text_key, None, (0, 0))
        return None

    def arguments(self, text: str, seconds: float) -> dict[str, Any]:
        """Return the arguments that show a text for about that long."""
        if self.duration_key is None:
            return {self.text_key: text}
        in_seconds = self.duration_key.endswith(("_s", "seconds"))
        duration = clamp(
            seconds if in_seconds else seconds * 1000, *self.duration_range
        )
        return {self.text_key: text, self.duration_key: duration}


def _properties(schema: dict[str, Any], kind: str) -> dict[str, dict[str, Any]]:
    properties = schema.get("properties")
    return {
        key: value
        for key, value in (properties.items() if isinstance(properties, dict) else ())
        if isinstance(value, dict) and value.get("type") == kind
    }


def _bound(number: dict[str, Any], key: str, default: int) -> int:
    return value if isinstance(value := number.get(key), int) else default
