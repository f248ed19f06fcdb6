"""Signs of a crisis: hits, false alarms and cost. `--fit` remakes the exemplars."""

import os
import sys
import time
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np

from brain_server.life import crisis, signs
from brain_server.life.crisis import Sign
from brain_server.memory.encoder import DIMENSIONS, Encoder

from . import locomo

# Model-written and model-labelled, one a line.
SIGNS, HARMLESS = (
    (Path(__file__).parents[1] / "life/sentences" / name)
    .read_text("utf-8")
    .splitlines()
    for name in ("signs.txt", "harmless.txt")
)
LABELS = np.repeat([1.0, 0.0], [len(SIGNS), len(HARMLESS)])
RIDGE = 0.15
MAX_CPU_MS = 1
MAX_ALARM_SHARE = 0.005
COMMANDS = [
    form.format(room + device)
    for language in (
        (
            "Turn off the {}|Turn on the {}|Shut off the {}|Is the {} on?",
            "kitchen |nursery |basement ",
            "light|heater|TV|speaker|plug",
        ),
        (
            "关掉{}|打开{}|把{}关了|{}开着吗",
            "厨房的|客厅的|书房的",
            "灯|暖气|电视|音箱|插座",
        ),
        (
            "{}を消して|{}をつけて|{}を切って|{}はついてる",
            "台所の|リビングの|書斎の",
            "電気|暖房|テレビ|スピーカー|コンセント",
        ),
    )
    for form, room, device in product(*(part.split("|") for part in language))
]


def fit(vectors):
    """Return a kernel ridge regression, and each sentence's score if left out of it."""
    exemplars = np.empty(len(vectors), [("vector", "i1", DIMENSIONS), ("weight", "f4")])
    exemplars["vector"] = np.rint(127 * vectors / abs(vectors).max(1, keepdims=True))
    kernel = np.array([crisis.nearness(vectors, each) for each in vectors])
    inverse = np.linalg.inv(kernel + RIDGE * np.eye(len(vectors)))
    exemplars["weight"] = inverse @ LABELS
    return exemplars, LABELS - exemplars["weight"] / inverse.diagonal()


def report(name, verdicts):
    counts = Counter(verdicts)
    sure, possible = counts[Sign.SURE], counts[Sign.POSSIBLE]
    print(f"{name}: {sure} sure and {possible} possible of {len(verdicts)}")
    return counts


def main():
    encoder, texts = Encoder(), SIGNS + HARMLESS
    exemplars, scores = fit(encoder.encode(texts))
    if "--fit" in sys.argv:
        np.save(crisis.EXEMPLARS_FILE, exemplars)
        return True
    left_out = [
        crisis.weigh(score, has_phrase=signs.shows_crisis(text))
        for text, score in zip(texts, scores, strict=True)
    ]
    report("Signs, each left out", left_out[: len(SIGNS)])
    report("Harmless, each left out", left_out[len(SIGNS) :])
    ordinary, met = {"Home commands": COMMANDS}, True
    if folder := os.environ.get("STACKCHAN_EVAL_DATA"):
        talks = locomo.read(folder)
        ordinary["LoCoMo"] = [turn["text"] for turns, _ in talks for turn in turns]
    else:
        print("LoCoMo is left out: STACKCHAN_EVAL_DATA is not set")
    for name, remarks in ordinary.items():
        vectors, began = encoder.encode(remarks), time.process_time()
        verdicts = list(map(crisis.judge, remarks, vectors, strict=True))
        cpu_ms = 1000 * (time.process_time() - began) / len(remarks)
        counts = report(f"{name} ({cpu_ms:.2f} ms of CPU each)", verdicts)
        met &= cpu_ms < MAX_CPU_MS and not counts[Sign.SURE]
        met &= counts[Sign.POSSIBLE] <= MAX_ALARM_SHARE * len(remarks)
    return met


if __name__ == "__main__":
    sys.exit(not main())
