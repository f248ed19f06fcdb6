"""How the firmware describes a tool and checks its arguments."""

from collections.abc import Callable
from dataclasses import dataclass

from ..model import Json

JSON_TYPES = {bool: "boolean", int: "integer", str: "string"}
# The firmware's descriptions are wordy, which is why its list needs several pages.
DESCRIPTION_CHARACTERS = 360


class ToolError(Exception):
    """Becomes a JSON-RPC error, which has a message and no code."""


@dataclass(frozen=True)
class Argument:
    """An argument, which is required unless it has a default."""

    name: str
    kind: type
    default: object = None
    limits: tuple[int, int] | None = None

    def schema(self) -> Json:
        """Return its entry in the tool list."""
        schema: Json = {"type": JSON_TYPES[self.kind]}
        if self.default is not None:
            schema["default"] = self.default
        if self.limits:
            schema["minimum"], schema["maximum"] = self.limits
        return schema

    def fits(self, value: object) -> bool:
        """Tell whether a value has the right JSON type."""
        return type(value) is self.kind or (self.kind is int and type(value) is float)

    def read(self, value: object) -> object:
        """Return what the tool receives for a value that was sent, or for None."""
        if not self.fits(value):
            if self.default is None:
                raise ToolError(f"Missing valid argument: {self.name}")
            return self.default
        if self.kind is not int or not isinstance(value, int | float):
            return value
        number = int(max(-(2**31), min(2**31 - 1, value)))
        low, high = self.limits or (number, number)
        if number < low:
            raise ToolError(f"Value is below minimum allowed: {low}")
        if number > high:
            raise ToolError(f"Value exceeds maximum allowed: {high}")
        return number


class Tool:
    """A function that takes its arguments in order, and may be a coroutine."""

    def __init__(
        self,
        name: str,
        run: Callable[..., object],
        *arguments: Argument,
        hidden: bool = False,
    ) -> None:
        self.name = name
        self.run = run
        self.arguments = arguments
        self.hidden = hidden

    def listing(self) -> Json:
        """Return its entry in the tool list."""
        schema: Json = {
            "type": "object",
            "properties": {each.name: each.schema() for each in self.arguments},
        }
        if required := [each.name for each in self.arguments if each.default is None]:
            schema["required"] = required
        words = self.name.removeprefix("self.").replace(".", ": ").replace("_", " ")
        return {
            "name": self.name,
            "description": words.ljust(DESCRIPTION_CHARACTERS),
            "inputSchema": schema,
        } | ({"annotations": {"audience": ["user"]}} if self.hidden else {})

    def ignored(self, sent: Json) -> list[str]:
        """Name the arguments that are unknown or of the wrong type."""
        known = {argument.name: argument for argument in self.arguments}
        return [
            name
            for name, value in sent.items()
            if name not in known or not known[name].fits(value)
        ]
