"""The rules by which a statement becomes a fact, and stops being one."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from ..errors import LimitError
from .database import Db
from .statements import Kind, Standing, Statement, gist, is_negative, subject

MAX_FACTS = 5000
_DAY_SECONDS = 86_400
_HALF_LIFE_DAYS = 30
_CANDIDATE_DAYS = 30
# How long a learnt fact lasts without being said again or coming up.
_LIFE_DAYS = {
    Kind.PREFERENCE: 730,
    Kind.NOTE: 365,
    Kind.HABIT: 180,
    Kind.EVENT: 30,
    Kind.STATE: 7,
}


@dataclass(frozen=True, slots=True)
class Fact:
    """Something known, or still a candidate, in its speaker's own words."""

    id: int
    person: str
    text: str
    kind: Kind
    standing: Standing
    heat: float
    touched: float
    day: date
    due: date | None
    asked: bool
    replaces: int | None

    def heat_at(self, now: float) -> float:
        """Return how much it has come up lately."""
        days = max(0, now - self.touched) / _DAY_SECONDS
        return float(self.heat * 0.5 ** (days / _HALF_LIFE_DAYS))

    def confirmed(self) -> Statement:
        """Return the statement of somebody who says that this is so."""
        return Statement(
            text=self.text,
            person=self.person,
            kind=self.kind,
            standing=Standing.LEARNT,
            exchange=None,
            day=self.day,
            repeats=self.id,
        )

    @property
    def protected(self) -> bool:
        """Whether only a person may remove it."""
        if self.standing is Standing.TOLD:
            return self.kind is not Kind.EVENT
        return self.standing is Standing.LEARNT and self.kind is Kind.CONSTRAINT


def load(db: Db) -> tuple[Fact, ...]:
    """Return every fact and candidate, the oldest first."""
    rows = db.execute("SELECT * FROM facts ORDER BY id")
    rows.row_factory = sqlite3.Row
    return tuple(
        Fact(
            id=row["id"],
            person=row["person"],
            text=row["text"],
            kind=Kind(row["kind"]),
            standing=Standing(row["standing"]),
            heat=row["heat"],
            touched=row["touched"],
            day=date.fromordinal(row["day"]),
            due=row["due"] and date.fromordinal(row["due"]),
            asked=bool(row["asked"]),
            replaces=row["replaces"],
        )
        for row in rows
    )


def learn(db: Db, new: Statement, now: float, quota: int) -> None:
    """Weigh a statement. Raise `LimitError` if it was told and there is no room."""
    known = [fact for fact in load(db) if fact.person == new.person]
    same = next((fact for fact in known if _repeats(new, fact)), None)
    number = same.id if same else _insert(db, new, now)
    fresh = new.exchange is not None and _add_evidence(db, number, new.exchange)
    standing = new.standing
    if same:
        repeated = Standing.LEARNT if fresh else Standing.CANDIDATE
        standing = max(standing, same.standing, repeated)
        db.execute("UPDATE facts SET standing = ? WHERE id = ?", (standing, number))
        warm(db, [same] if fresh else [], now)
    if standing is not Standing.CANDIDATE:
        named = {new.replaces, same and same.replaces}
        for old in known:
            ended = old.id in named and _model_may_end(new, old)
            if old is not same and (ended or _contradicts(new, old)):
                _replace(db, old.id, number)
    _enforce_quota(db, number, now, quota)


def warm(db: Db, facts: Iterable[Fact], now: float) -> None:
    """Note that facts have come up."""
    db.executemany(
        "UPDATE facts SET heat = ?, touched = ? WHERE id = ?",
        [(fact.heat_at(now) + 1, now, fact.id) for fact in facts],
    )


def expire(db: Db, now: float, today: date) -> None:
    """Drop what has outlived its kind. The conversation that it came from stays."""
    for fact in load(db):
        candidate = fact.standing is Standing.CANDIDATE
        life = _CANDIDATE_DAYS if candidate else _LIFE_DAYS.get(fact.kind)
        idle = (now - fact.touched) / _DAY_SECONDS
        if fact.due:
            idle = min(idle, (today - fact.due).days)
        if life and idle > life and not fact.protected:
            remove(db, fact.id)


def remove(db: Db, number: int) -> None:
    """Delete a fact's row and its list of evidence."""
    db.execute("DELETE FROM facts WHERE id = ?", (number,))


def _repeats(new: Statement, old: Fact) -> bool:
    return old.id == new.repeats or (
        gist(new.text) == gist(old.text)
        and is_negative(new.text) == is_negative(old.text)
        and new.due == old.due
    )


def _contradicts(new: Statement, old: Fact) -> bool:
    if gist(new.text) == gist(old.text):
        return is_negative(new.text) != is_negative(old.text)
    return bool(about := subject(new.text)) and about == subject(old.text)


def _model_may_end(new: Statement, old: Fact) -> bool:
    """Take a model's word neither over an allergy, nor for an unrelated remark."""
    return not old.protected or (
        old.kind is not Kind.CONSTRAINT
        and not gist(new.text).isdisjoint(gist(old.text))
    )


def _insert(db: Db, new: Statement, now: float) -> int:
    row = db.execute(
        "INSERT INTO facts (person, text, kind, standing, heat, touched, day, due,"
        " replaces) VALUES (?, ?, ?, ?, 1, ?, ?, ?, ?) RETURNING id",
        (
            *(new.person, new.text, new.kind, new.standing, now, new.day.toordinal()),
            *(new.due and new.due.toordinal(), new.replaces),
        ),
    ).fetchall()
    return int(row[0][0])


def _add_evidence(db: Db, number: int, exchange: str) -> bool:
    statement = "INSERT OR IGNORE INTO evidence (fact, exchange) VALUES (?, ?)"
    return bool(db.execute(statement, (number, exchange)).rowcount)


def _replace(db: Db, old: int, new: int) -> None:
    # The old sources stay out of prompts, and are erased with the new fact.
    db.execute(
        "UPDATE OR IGNORE evidence SET fact = ?, outdated = 1 WHERE fact = ?",
        (new, old),
    )
    remove(db, old)


def _enforce_quota(db: Db, number: int, now: float, quota: int) -> None:
    """Make room by dropping the coldest. Candidates have a quota of their own."""
    everything = load(db)
    new = next(fact for fact in everything if fact.id == number)
    peers = [
        fact
        for fact in everything
        if fact.person == new.person and bool(fact.standing) == bool(new.standing)
    ]
    if len(peers) <= quota and len(everything) <= MAX_FACTS:
        return
    spare = [fact for fact in peers if not fact.protected and fact is not new]
    if not spare and new.standing is Standing.TOLD:
        raise LimitError(
            "There is no room for another fact. Delete some, or raise "
            "facts_per_person in the brain's [remembering] table."
        )
    remove(db, min(spare or [new], key=lambda fact: fact.heat_at(now)).id)
