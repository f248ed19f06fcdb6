"""How much of a model's context a text takes, without the vendor's tokenizer."""

import json
import string
from bisect import bisect_right
from itertools import accumulate

# In twelfths of a token for each byte of UTF-8, set high enough for the least thrifty
# tokenizers: those spell out digits, and spend two tokens on a Chinese character.
_TOKEN = 12
_WEIGHTS = {
    " ": 2,
    string.ascii_lowercase: 4,
    string.ascii_uppercase + string.punctuation: 8,
}
_OTHER_ASCII, _NON_ASCII = 12, 9
_CUT = "…"


def _weight(character: str) -> int:
    if not character.isascii():
        return _NON_ASCII
    return next(
        (n for group, n in _WEIGHTS.items() if character in group), _OTHER_ASCII
    )


_IN_JSON = bytes(_weight(chr(byte)) for byte in range(256))
# A text is counted as it is sent, with JSON's escapes.
_IN_TEXT = bytes(
    sum(map(_weight, json.dumps(chr(byte), ensure_ascii=False)[1:-1]))
    for byte in range(256)
)
_DISTINCT = frozenset(_IN_JSON + _IN_TEXT)


def count_tokens(text: str) -> int:
    """Return an estimate that errs high. The whole is never more than its parts."""
    return _count(text, _IN_TEXT)


def count_json(value: object) -> int:
    """Return the estimate for a request's body, or a part of one."""
    return _count(json.dumps(value, ensure_ascii=False), _IN_JSON)


def clip(text: str, tokens: int) -> str:
    """Return as much of a text's start as fits, with a mark if it was cut."""
    if count_tokens(text) <= tokens:
        return text
    if (room := (tokens - count_tokens(_CUT)) * _TOKEN) <= 0:
        return ""
    data = text[:room].encode(errors="replace")
    end = bisect_right(list(accumulate(data.translate(_IN_TEXT))), room)
    return data[:end].decode(errors="ignore") + _CUT


def _count(text: str, table: bytes) -> int:
    weights = text.encode(errors="replace").translate(table)
    return -(-sum(each * weights.count(each) for each in _DISTINCT) // _TOKEN)
