"""Text to vectors, in any of fifty languages."""

from collections.abc import Sequence

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from .encoder_files import PIECES_FILE, find_encoder

DIMENSIONS = 384
# Two for a large import, and one that is always free for a question.
WORKERS = 3
_MAX_PIECES = 126
_BATCH_PIECES = 512
_START, _END, _UNKNOWN = 0, 2, 3

type Floats = NDArray[np.float32]


class Encoder:
    """Blocks, and may be called from `WORKERS` threads at once."""

    def __init__(self) -> None:
        folder = find_encoder()
        self._pieces = SentencePieceProcessor(model_file=str(folder / PIECES_FILE))
        self._model = ctranslate2.Encoder(
            str(folder), compute_type="int8", inter_threads=WORKERS, intra_threads=1
        )
        self.encode(["Hello"])

    def encode(self, texts: Sequence[str]) -> Floats:
        """Return a vector of length one for each text."""
        # The model's numbers are one higher than SentencePiece's.
        rows = [
            [_START, *(n + 1 if n else _UNKNOWN for n in numbers[:_MAX_PIECES]), _END]
            for numbers in map(self._pieces.encode, texts)
        ]
        vectors = np.empty((len(rows), DIMENSIONS), np.float32)
        # Texts of like length go together, since padding costs as much as words.
        waiting = sorted(range(len(rows)), key=lambda index: -len(rows[index]))
        while waiting:
            longest = len(rows[waiting[0]])
            batch = [
                index
                for index in waiting[: _BATCH_PIECES // longest]
                if len(rows[index]) * 2 > longest
            ]
            del waiting[: len(batch)]
            output = self._model.forward_batch([rows[index] for index in batch])
            states = np.array(output.last_hidden_state)
            for index, state in zip(batch, states, strict=True):
                vectors[index] = state[: len(rows[index])].mean(axis=0)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
