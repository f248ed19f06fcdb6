"""The sentence encoder's weights, converted to CTranslate2 int8 without torch."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from ctranslate2.converters.utils import fuse_linear
from ctranslate2.specs import TransformerEncoderModelSpec, TransformerEncoderSpec
from ctranslate2.specs.common_spec import Activation, LinearSpec
from safetensors.numpy import load_file

from ..model_store import download, find_model

NAME = "paraphrase-multilingual-MiniLM-L12-v2"
PIECES_FILE = "sentencepiece.bpe.model"
_CONVERSION_SECONDS = 600

# CTranslate2's layer specifications are untyped bags of attributes.
type Layer = Any


def find_encoder() -> Path:
    """Return the folder of the converted model, making it on first use."""
    return find_model(NAME, _fetch)


def _fetch(scratch: Path) -> list[Path]:
    for filename in ("config.json", PIECES_FILE, "model.safetensors"):
        download(f"sentence-transformers/{NAME}", filename, scratch)
    # Converting takes over a gigabyte, which a process of its own gives back.
    subprocess.run(  # noqa: S603 - our own module
        [sys.executable, "-m", __name__, scratch.absolute()],
        cwd=Path(__file__).parents[2],
        check=True,
        timeout=_CONVERSION_SECONDS,
    )
    return [scratch / NAME]


def _convert(source: Path) -> None:
    shape = json.loads((source / "config.json").read_bytes())
    tensors = load_file(source / "model.safetensors")

    def linear(layer: Layer, name: str) -> Layer:
        layer.weight, layer.bias = tensors[f"{name}.weight"], tensors[f"{name}.bias"]
        return layer

    def norm(layer: Layer, name: str) -> None:
        layer.gamma = tensors[f"{name}.LayerNorm.weight"]
        layer.beta = tensors[f"{name}.LayerNorm.bias"]

    encoder = TransformerEncoderSpec(
        shape["num_hidden_layers"],
        shape["num_attention_heads"],
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = tensors["embeddings.word_embeddings.weight"]
    # Every token is of the first type, so that vector can join the positions.
    encoder.position_encodings.encodings = (
        tensors["embeddings.position_embeddings.weight"]
        + tensors["embeddings.token_type_embeddings.weight"][0]
    )
    norm(encoder.layernorm_embedding, "embeddings")
    for index, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{index}", layer.self_attention
        fuse_linear(
            attention.linear[0],
            [
                linear(LinearSpec(), f"{name}.attention.self.{part}")
                for part in ("query", "key", "value")
            ],
        )
        linear(attention.linear[1], f"{name}.attention.output.dense")
        norm(attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")

    spec = TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = shape["layer_norm_eps"]
    # The model is given numbers, so its tokens need no names.
    spec.register_vocabulary([str(number) for number in range(shape["vocab_size"])])
    spec.config.unk_token = "3"  # noqa: S105 - no secret
    spec.validate()
    spec.optimize(quantization="int8")
    (converted := source / NAME).mkdir(exist_ok=True)
    spec.save(str(converted))
    shutil.copy(source / PIECES_FILE, converted)


if __name__ == "__main__":
    _convert(Path(sys.argv[1]))
