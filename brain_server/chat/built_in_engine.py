"""The responder that needs no model."""

from collections.abc import AsyncGenerator
from typing import override

from .engine import Call, ChatEngine, Prompt
from .sayings import how_to_connect


class BuiltInEngine(ChatEngine):
    """Tells the user how to connect a model."""

    def __init__(self) -> None:
        super().__init__("the built-in responder", timeout=60, takes_tools=False)

    @override
    async def converse(self, prompt: Prompt) -> AsyncGenerator[str | Call]:
        yield how_to_connect(prompt.language)
