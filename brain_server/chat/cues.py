"""Sorting a model's text into words for the listener and cues for the body."""

from dataclasses import replace

import regex

from ..asides import ACTED_FACES, BROKEN_TAG, DIRECTIONS, EMOJI, TAG, WORKINGS
from ..scene import CHANNELS, LED_MODES, MODES
from ..text_filter import Decided, Rule, TextFilter, rule
from .types import Cue, Words

GESTURES = ("nod", "shake", "think", "ack", "shy", "happy", "sad")
FACES = ("idle", "happy", "thinking", "sad", "surprised", "embarrassed")

# Half a surrogate pair can be neither stored nor sent.
_RULES = (*WORKINGS, TAG, BROKEN_TAG, *DIRECTIONS, EMOJI, rule(r"[\p{Cs}\x00]"))
_EMOJI_FACES = {
    emoji: face
    for face, emojis in {
        "happy": "😀😃😄😁😆😂🤣😊🙂😉😍🥰😘😋😎🤗🥳😸😺☺👍👏🎉✨❤💕💖",
        "sad": "😢😭😞😔😟😕🙁☹😣😥😿🥺💔",
        "thinking": "🤔🧐🤨💭🤷",
        "surprised": "😮😯😲😱😨🤯🙀",
        "embarrassed": "😳😅🙈🤭🫣😬",
    }.items()
    for emoji in emojis
}
_VALUES = {
    "channel": CHANNELS,
    "gesture": GESTURES,
    "face": FACES,
    "set_mode": MODES,
    "set_led_mode": LED_MODES,
}
# The fields that each key of a tag may fill. A bare word has the empty key.
_FIELDS = {
    "": ("channel", "gesture", "face"),
    "mode": ("channel",),
    "face": ("gesture", "face"),
    "gesture": ("gesture",),
    "setmode": ("set_mode",),
    "setled": ("set_led_mode",),
}
_TAG_NAME = regex.compile(r"^ch(?:annel)? ?[:\uff1a=]")
_ITEM = regex.compile(r"(?:(\w+) ?[=:\uff1a] ?[\"']?)?(\w+)")
_UNSPACED = regex.compile(
    r"[\s\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff01-\uff5e]"
)


class CueReader:
    """Takes one round of a model's text, chunk by chunk."""

    def __init__(self) -> None:
        self._filter = TextFilter(_RULES)
        self._last = "\n"
        self._after_gap = True

    @property
    def in_mid_line(self) -> bool:
        """Whether words have come since the last line break."""
        return self._last != "\n"

    def push(self, chunk: str) -> list[Words | Cue]:
        """Return all that is certain by now."""
        return self._sort(self._filter.push(chunk))

    def finish(self) -> list[Words | Cue]:
        """Return what was held back."""
        rest = self._filter.finish()
        return self._sort(rest[:-1] if rest[-1:] == ["\n"] else rest)

    def _sort(self, decided: Decided) -> list[Words | Cue]:
        items: list[Words | Cue] = []
        for piece in decided:
            if not isinstance(piece, str):
                self._after_gap = True
                if (cue := _cue(*piece)) != Cue():
                    items.append(cue)
            elif text := self._close_gap(piece):
                if items and isinstance(earlier := items[-1], Words):
                    items[-1] = Words(earlier.text + text)
                else:
                    items.append(Words(text))
        return items

    def _close_gap(self, character: str) -> str:
        """Leave one space, where one is due, in place of what was taken out."""
        text = character
        if self._after_gap:
            if character.isspace() and self._last.isspace():
                return ""
            if character.isalnum() and not _UNSPACED.search(self._last + character):
                text = f" {character}"
        self._after_gap, self._last = False, character
        return text


def _cue(matched: Rule, match: regex.Match[str]) -> Cue:
    if matched is TAG:
        return _read_tag(match["body"].lower())
    if matched is EMOJI:
        return Cue(face=_EMOJI_FACES.get(match[0]))
    return Cue(face=ACTED_FACES.get(match.groupdict().get("act", "").lower()))


def _read_tag(body: str) -> Cue:
    cue = Cue()
    for slot, part in enumerate(_TAG_NAME.sub("", body).split("/")):
        items = _ITEM.findall(part)
        # From the third slot on, several bare words are speech, not choices.
        is_speech = slot > 1 and sum(not key for key, _ in items) > 1
        for key, value in items:
            for field in _FIELDS.get(key.replace("_", ""), ()):
                known = value in _VALUES[field] and (key or not is_speech)
                if known and getattr(cue, field) is None:
                    cue = replace(cue, **{field: value})
    return cue
