"""Cutting a tool's result down to the parts that the request is about."""

import json
from collections.abc import Sequence
from contextlib import suppress

import regex

from .relevance import Index, terms
from .tokens import clip, count_tokens

# Ranking more than this would stall every other turn.
MAX_READ_CHARACTERS = 200_000
_MAX_DEPTH = 6
_NOTE_TOKENS = 30
# A line with the indented ones under it, or else a sentence.
_PASSAGE_ENDS = regex.compile(r"(?<=\n)(?=\S)")
_SENTENCE_ENDS = regex.compile(r"(?<=[.!?] |[。\uff01\uff1f\n])")


def as_text(value: object, wanted: frozenset[str], tokens: int) -> str:
    """Return a result in at most `tokens`, saying how much was left out."""
    text = _written(value)
    if count_tokens(text) <= tokens:
        return text
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return clip(_written(_cut(value, wanted, tokens, _MAX_DEPTH)), tokens)


def _written(value: object) -> str:
    return (isinstance(value, str) and value) or json.dumps(value, ensure_ascii=False)


def _cost(value: object) -> int:
    return count_tokens(json.dumps(value, ensure_ascii=False))


def _cut(value: object, wanted: frozenset[str], tokens: int, depth: int) -> object:
    if not depth or _cost(value) <= tokens:
        return value
    match value:
        case str():
            text = value[:MAX_READ_CHARACTERS]
            parts = _PASSAGE_ENDS.split(text)
            if max(map(_cost, parts)) > tokens // 2:
                parts = _SENTENCE_ENDS.split(text)
            if kept := _choose(parts, wanted, tokens):
                return "".join(kept) + _left_out(len(parts) - len(kept))
            value = clip(text, tokens - _NOTE_TOKENS)
        case dict() if len(value) * _NOTE_TOKENS <= tokens:
            return _share(value, wanted, tokens, depth)
        case dict():
            pairs = _choose(list(value.items()), wanted, tokens)
            return dict(pairs) | {"…": _left_out(len(value) - len(pairs))}
        case list():
            items = _choose(value, wanted, tokens) or [
                _cut(value[0], wanted, tokens - _NOTE_TOKENS, depth - 1)
            ]
            rest = len(value) - len(items)
            return [*items, _left_out(rest)] if rest else items
    return value


def _share(
    fields: dict[str, object], wanted: frozenset[str], tokens: int, depth: int
) -> dict[str, object]:
    """Keep small fields whole, such as the one that tells of a failure."""
    kept = dict(fields)
    for done, key in enumerate(sorted(fields, key=lambda key: _cost(fields[key]))):
        tokens -= _cost({key: 0})
        share = max(0, tokens) // (len(fields) - done)
        kept[key] = _cut(fields[key], wanted, max(share, _NOTE_TOKENS), depth - 1)
        tokens -= _cost(kept[key])
    return kept


def _choose[T](parts: Sequence[T], wanted: frozenset[str], tokens: int) -> list[T]:
    texts, length = [], 0
    for part in parts:
        texts.append(_written(part))
        if (length := length + len(texts[-1])) > MAX_READ_CHARACTERS:
            break
    ranked = Index(map(terms, texts)).rank(wanted)
    kept, room = [], tokens - _NOTE_TOKENS
    for number in dict.fromkeys([*ranked, *range(len(texts))]):
        if (cost := _cost(parts[number]) + 1) <= room:
            kept.append(number)
            room -= cost
        elif kept:
            break
    return [parts[number] for number in sorted(kept)]


def _left_out(count: int) -> str:
    return f"({count} more left out: ask more narrowly to see them)"
