"""OpenAI's Whisper weights, converted to CTranslate2 int8 without needing torch."""

import json
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from ctranslate2.converters.utils import fuse_linear
from ctranslate2.specs import WhisperSpec
from ctranslate2.specs.common_spec import LinearSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from ..model_store import download, find_model

_COPIED_FILES = ("tokenizer.json", "preprocessor_config.json")
_SOURCE_FILES = (
    "config.json",
    "generation_config.json",
    *_COPIED_FILES,
    "model.safetensors",
)

# CTranslate2's layer specifications are untyped bags of attributes.
type Layer = Any


def find_whisper(size: str) -> Path:
    """Return the folder of a converted model, making it on first use."""
    name = f"whisper-{size}"
    return find_model(name, partial(_fetch, name))


def _fetch(name: str, scratch: Path) -> list[Path]:
    for filename in _SOURCE_FILES:
        download(f"openai/{name}", filename, scratch)
    spec = _read_model(scratch)
    spec.validate()
    spec.optimize(quantization="int8")
    converted = scratch / name
    converted.mkdir(exist_ok=True)
    spec.save(str(converted))
    for filename in _COPIED_FILES:
        shutil.copy(scratch / filename, converted)
    return [converted]


def _read_model(source: Path) -> WhisperSpec:
    shape = json.loads((source / "config.json").read_bytes())
    spec = WhisperSpec(
        shape["encoder_layers"],
        shape["encoder_attention_heads"],
        shape["decoder_layers"],
        shape["decoder_attention_heads"],
    )
    _Weights(source / "model.safetensors").fill(spec)

    generation = json.loads((source / "generation_config.json").read_bytes())
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())

    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    spec.register_vocabulary(
        [tokenizer.id_to_token(index) for index in range(shape["vocab_size"])]
    )
    return spec


class _Weights:
    """Tensors under their Transformers names, handed to CTranslate2's layers."""

    def __init__(self, path: Path) -> None:
        self._tensors = {
            name.removeprefix("model."): tensor
            for name, tensor in load_file(path).items()
        }

    def fill(self, spec: WhisperSpec) -> None:
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        self._stack(spec.encoder, "encoder")
        self._stack(spec.decoder, "decoder")
        embeddings = self._tensors["decoder.embed_tokens.weight"]
        spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings
        for index, layer in enumerate(spec.decoder.layer):
            name = f"decoder.layers.{index}.encoder_attn"
            self._attention(layer.attention, name, ["q"], ["k", "v"], ["out"])

    def _stack(self, stack: Layer, name: str) -> None:
        positions = self._tensors[f"{name}.embed_positions.weight"]
        stack.position_encodings.encodings = positions
        self._norm(stack.layer_norm, f"{name}.layer_norm")
        for index, layer in enumerate(stack.layer):
            prefix = f"{name}.layers.{index}"
            self._attention(
                layer.self_attention, f"{prefix}.self_attn", ["q", "k", "v"], ["out"]
            )
            self._norm(layer.ffn.layer_norm, f"{prefix}.final_layer_norm")
            self._linear(layer.ffn.linear_0, f"{prefix}.fc1")
            self._linear(layer.ffn.linear_1, f"{prefix}.fc2")

    def _attention(self, layer: Layer, name: str, *groups: list[str]) -> None:
        """Join each group of projections into one matrix, as CTranslate2 wants."""
        self._norm(layer.layer_norm, f"{name}_layer_norm")
        for fused, group in zip(layer.linear, groups, strict=True):
            parts = [LinearSpec() for _ in group]
            for part, projection in zip(parts, group, strict=True):
                self._linear(part, f"{name}.{projection}_proj")
            fuse_linear(fused, parts)

    def _linear(self, layer: Layer, name: str) -> None:
        layer.weight = self._tensors[f"{name}.weight"]
        if f"{name}.bias" in self._tensors:  # Key projections have none.
            layer.bias = self._tensors[f"{name}.bias"]

    def _norm(self, layer: Layer, name: str) -> None:
        layer.gamma = self._tensors[f"{name}.weight"]
        layer.beta = self._tensors[f"{name}.bias"]
