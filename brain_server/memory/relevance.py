"""Which facts a remark is about."""

from collections.abc import Mapping, Sequence

from .encoder import Floats
from .facts import Fact
from .words import term_set, terms

# The share of a question's terms that a fact must have to be its answer.
_ANSWERS = 0.6
# Or else the cosine, which also works in other words and across languages.
_SAME_MEANING = 0.6
_TIE = 0.1


def overlap(wanted: Sequence[str], fact: Fact) -> float:
    """Return the share of some terms that a fact, or its person's name, has."""
    present = term_set(fact.text) | term_set(fact.person)
    return len(present.intersection(wanted)) / (len(wanted) or 1)


def matching(text: str, facts: Sequence[Fact], least: float = _ANSWERS) -> list[Fact]:
    """Return the facts that have most of a text's terms."""
    wanted = terms(text)
    return [fact for fact in facts if overlap(wanted, fact) >= least]


class Likeness:
    """How near each fact is to one question, in words and in meaning."""

    def __init__(
        self, text: str, vector: Floats | None, vectors: Mapping[str, Floats]
    ) -> None:
        self._wanted, self._vector, self._vectors = terms(text), vector, vectors

    def of(self, fact: Fact) -> float:
        """Return a score from about 0 to 2."""
        return overlap(self._wanted, fact) + self._cosine(fact)

    def answers(self, facts: Sequence[Fact], *, only_best: bool) -> list[Fact]:
        """Return the facts that answer the question, the best first."""
        found = [
            fact
            for fact in reversed(facts)
            if overlap(self._wanted, fact) >= _ANSWERS
            or self._cosine(fact) >= _SAME_MEANING
        ]
        found.sort(key=self.of, reverse=True)
        return [
            f for f in found if not only_best or self.of(f) > self.of(found[0]) - _TIE
        ]

    def _cosine(self, fact: Fact) -> float:
        known = self._vectors.get(fact.text)
        return (
            0 if known is None or self._vector is None else float(known @ self._vector)
        )
