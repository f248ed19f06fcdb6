"""Putting a streamed message together, however its server numbers the tool calls."""

import json
import secrets
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

from .engine import Call
from .tools import parse_arguments

_REASONING_TEXTS = ("reasoning_content", "reasoning")
_JOINED_DETAILS = ("text", "summary")


@dataclass
class _CallDraft:
    index: int | None
    id: str | None
    name: str
    arguments: str = ""
    # Such as Gemini's thought signature, which must come back with the call.
    vendor_fields: dict[str, Any] = field(default_factory=dict)

    @property
    def complete(self) -> bool:
        return (
            self.arguments.rstrip().endswith("}")
            and parse_arguments(self.arguments) is not None
        )


class MessageDraft:
    """The assistant's message so far."""

    def __init__(self, offered: Container[str]) -> None:
        self._offered = offered
        self._message: dict[str, Any] = {"role": "assistant", "content": ""}
        self._calls: list[_CallDraft] = []
        self._cut_short = False

    def add(self, choice: dict[str, Any]) -> str | None:
        """Return the new text: empty if only other things came, None if nothing."""
        self._cut_short |= choice.get("finish_reason") == "length"
        delta = choice.get("delta") or {}
        text = None
        for key in _REASONING_TEXTS:
            if delta.get(key):
                self._message[key] = self._message.get(key, "") + delta[key]
                text = ""
        for detail in delta.get("reasoning_details") or ():
            self._add_detail(detail)
            text = ""
        for piece in delta.get("tool_calls") or ():
            self._add_to_call(piece)
            text = ""
        if content := delta.get("content"):
            if isinstance(content, list):  # Mistral's reasoning models
                content = "".join(part.get("text", "") for part in content)
            self._message["content"] += content
            text = content
        return text

    def finish(self) -> tuple[dict[str, Any], dict[str, Call]]:
        """Return the message to send back, and each distinct call by its id."""
        calls: dict[str, Call] = {}
        seen, echoes = [], []
        for draft in self._calls:
            text = draft.arguments.strip() or ("" if self._cut_short else "{}")
            arguments = parse_arguments(text)
            if (draft.name, arguments) in seen:
                continue
            seen.append((draft.name, arguments))
            if not draft.id or draft.id in calls:
                draft.id = secrets.token_hex(5)[:9]  # The only length Mistral takes.
            calls[draft.id] = Call(draft.name, text)
            # Servers parse the arguments that come back, and fail on broken ones.
            function = {
                "name": draft.name,
                "arguments": "{}" if arguments is None else text,
            }
            echoes.append(
                draft.vendor_fields
                | {"id": draft.id, "type": "function", "function": function}
            )
        return self._message | {"tool_calls": echoes}, calls

    def _add_detail(self, detail: dict[str, Any]) -> None:
        details = self._message.setdefault("reasoning_details", [])
        last = details[-1] if details else {}
        if "data" in detail or any(
            detail.get(key) != last.get(key) for key in ("type", "index")
        ):
            details.append(detail)
            return
        for key, value in detail.items():
            if value:
                joined = key in _JOINED_DETAILS
                last[key] = (last.get(key) or "") + value if joined else value

    def _add_to_call(self, piece: dict[str, Any]) -> None:
        index, call_id = piece.get("index"), piece.get("id")
        function = piece.get("function") or {}
        name, arguments = function.get("name") or "", function.get("arguments") or ""
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments)
        if not (name or arguments or call_id or self._calls):
            return
        call = self._continued_call(index, call_id, name)
        if call and call.complete and arguments.lstrip().startswith("{"):
            if call.arguments == "{}":  # A placeholder, sent ahead of the arguments.
                call.arguments = ""
            else:
                call_id, name, call = call_id or call.id, call.name, None
        if call is None:
            self._calls.append(call := _CallDraft(index, call_id, name))
        elif name != call.name:
            call.name += name
        call.id = call.id or call_id
        call.arguments += arguments
        call.vendor_fields |= {
            key: value for key, value in piece.items() if value and key != "index"
        }

    def _continued_call(
        self, index: int | None, call_id: str | None, name: str
    ) -> _CallDraft | None:
        """Return the call that a piece belongs to, or None if it starts one."""
        if not self._calls:
            return None
        call = max(
            reversed(self._calls),
            key=lambda call: (
                bool(call_id) and call.id == call_id,
                call.index == index,
            ),
        )
        moved = index is not None and index != call.index
        renumbered = bool(call_id and call.id) and call_id != call.id
        if not name:
            return None if moved and renumbered else call
        name_is_whole = call.arguments or call.name in self._offered
        renamed = name != call.name and name_is_whole
        return None if moved or renumbered or renamed else call
