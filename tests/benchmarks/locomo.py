"""LoCoMo's conversations, and the fit of the ranking's weights to them."""

import json
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from brain_server.memory.database import Database
from brain_server.memory.embedder import Embedder
from brain_server.memory.index import Index
from brain_server.memory.ranking import WEIGHTS, Question, clues
from brain_server.memory.turns import Turn, insert

TOP = 10
ADVERSARIAL = 5
WORD_CLUES = [name for name in WEIGHTS if name.startswith(("words", "answers"))]


def read(eval_data):
    """Return (turns, questions) for each conversation; a question has its evidence."""
    conversations = []
    for file in sorted(Path(eval_data, "memory").glob("locomo*.json")):
        for sample in json.loads(file.read_bytes()):
            talk = sample["conversation"]
            turns = [
                {
                    "id": turn["dia_id"],
                    "speaker": turn["speaker"],
                    "text": turn["text"],
                    "at": datetime.strptime(  # noqa: DTZ007 - it has no zone
                        talk[f"{name}_date_time"], "%I:%M %p on %d %B, %Y"
                    ).isoformat(),
                }
                for name, session in talk.items()
                if isinstance(session, list)
                for turn in session
            ]
            ids = {turn["id"] for turn in turns}
            questions = [
                (each["question"], evidence)
                for each in sample["qa"]
                if each["category"] != ADVERSARIAL
                and (evidence := set(each["evidence"]))
                and evidence <= ids
            ]
            conversations.append((turns, questions))
    return conversations


async def examples(database, embedder, space, turns, questions):
    """Return, for each question, every turn's clues and its share of the evidence."""
    stored = [Turn(**t | {"at": datetime.fromisoformat(t["at"])}) for t in turns]
    await database.write(lambda db: insert(db, space, stored))
    await embedder.catch_up(space)
    await database.read((index := Index(space)).catch_up)
    found = []
    for text, evidence in questions:
        asked = Question(text, await embedder.question(text), datetime.now(UTC).date())
        values = await database.read(lambda db, asked=asked: clues(db, index, asked))
        columns = [values.get(name, np.zeros(len(index))) for name in WEIGHTS]
        share = np.array([turn["id"] in evidence for turn in turns]) / len(evidence)
        found.append((np.array(columns, float).T, share))
    return found


def without_words(example):
    """Return a question as if it were asked in another language."""
    values, names = example[0].copy(), list(WEIGHTS)
    values[:, [names.index(name) for name in WORD_CLUES]] = 0
    values[:, names.index("meaning_without_words")] = values[:, names.index("meaning")]
    return values, example[1]


def best_weights(cases):
    """Make the evidence likeliest under a softmax over turns, by Newton's method."""
    cases = [*cases, *map(without_words, cases[::4])]
    weights = np.zeros(len(WEIGHTS))
    for step in (0.2, 0.3, 0.5, 1, 1, 1, 1):
        gradient, hessian = weights.copy(), np.eye(len(weights))
        for values, share in cases:
            chances = np.exp((scores := values @ weights) - scores.max())
            chances /= chances.sum()
            mean = chances @ values
            gradient += mean - share @ values
            hessian += (values.T * chances) @ values - np.outer(mean, mean)
        weights -= step * np.linalg.solve(hessian, gradient)
    return weights


def recalls(cases, weights):
    return [share[np.argsort(-values @ weights)[:TOP]].sum() for values, share in cases]


async def fit(folder, conversations):
    await (database := Database(folder)).open()
    await (embedder := Embedder(database, wanted=True)).warm_up()
    folds = [
        await examples(database, embedder, str(number), *conversation)
        for number, conversation in enumerate(conversations)
    ]
    await database.close()
    unseen = []
    for fold in folds:
        others = [case for other in folds if other is not fold for case in other]
        unseen += (own := recalls(fold, best_weights(others)))
        print(f"  left out: {np.mean(own):.3f} of {len(own)} questions")
    print(f"Recall on the conversation left out: {np.mean(unseen):.3f}")
    cases = [case for fold in folds for case in fold]
    weights = best_weights(cases)
    blind = weights * [not name.startswith("meaning") for name in WEIGHTS]
    print(f"Without the embedding model: {np.mean(recalls(cases, blind)):.3f}")
    for name, weight in zip(WEIGHTS, weights, strict=True):
        print(f'    "{name}": {weight:.2f},')
    return True
