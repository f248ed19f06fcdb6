"""What one person said at one time, and how it is written down."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import IntFlag

import regex

from .database import Db
from .dates import speaks_of_time
from .schema import HOME
from .words import fold, terms

_ASKS = regex.compile(r"\?|[吗呢]。|[すた]か。")
_ENDS_ASKING = regex.compile(r"(\?|[吗呢]。?|[すた]か。?)\s*$")
# A capital in mid-sentence, unless it greets someone; a title; a foreign name.
_NAMES = regex.compile(
    r"\b(?!(?i:hey|hi|hello|thanks|you|wow|oh|bye|congrats|yeah) )"
    r"\p{L}+ \"?\p{Lu}\p{Ll}|[《「『]|\p{Katakana}{3}"
)


class Trait(IntFlag):
    """What kind of remark a turn is, whatever its subject."""

    ASKS = 1
    ENDS_ASKING = 2
    DATED = 4
    NAMES = 8
    REPLY = 16


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """One speaker's words. `at` has the speaker's own time zone."""

    id: str
    speaker: str
    text: str
    at: datetime
    exchange: str = ""
    thread: str = ""
    is_reply: bool = False
    teaches: bool = True


def insert(db: Db, space: str, turns: Sequence[Turn]) -> list[Turn]:
    """Store and index the turns whose ids are new, and return those."""
    added = []
    for turn in turns:
        words = " ".join(terms(turn.text))
        row = db.execute(
            "INSERT INTO turns (space, id, exchange, thread, speaker, is_reply, text,"
            " at, day, terms, traits, unread) VALUES (?,?,?,?,?,?,?,?,?,?,?,?)"
            " ON CONFLICT DO NOTHING",
            (
                *(space, turn.id, turn.exchange or turn.id, turn.thread, turn.speaker),
                *(turn.is_reply, turn.text, turn.at.timestamp(), turn.at.toordinal()),
                *(words, _traits(turn)),
                space == HOME and turn.teaches and not turn.is_reply,
            ),
        )
        if row.rowcount:
            added.append((turn, (row.lastrowid, words)))
    db.executemany(
        "INSERT INTO words (rowid, terms) VALUES (?, ?)", (entry for _, entry in added)
    )
    return [turn for turn, _ in added]


def _traits(turn: Turn) -> int:
    folded = fold(turn.text)
    found = {
        Trait.ASKS: _ASKS.search(folded),
        Trait.ENDS_ASKING: _ENDS_ASKING.search(folded),
        Trait.DATED: speaks_of_time(folded),
        Trait.NAMES: _NAMES.search(turn.text),
        Trait.REPLY: turn.is_reply,
    }
    return sum(trait.value for trait, present in found.items() if present)
