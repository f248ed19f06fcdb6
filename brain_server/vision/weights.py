"""Where each face model's file comes from."""

import os
import shutil
import zipfile
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from huggingface_hub import hf_hub_url

from ..errors import EngineError
from ..extras import install_command
from ..model_store import download_checked, find_model


@dataclass(frozen=True)
class Weights:
    """A published file. With `in_archive`, the address is of a ZIP that holds it."""

    name: str
    url: str
    sha256: str
    size: int
    in_archive: bool = False

    def find(self) -> Path:
        """Return the file, downloading it if need be, or raise `EngineError`."""
        try:
            return find_model(self.name, self._fetch)
        except EngineError as error:
            raise EngineError(
                f"{error}. Put {self.name}, from {self.url}, in the folder that "
                "STACKCHAN_MODELS names"
            ) from error

    def _fetch(self, folder: Path) -> list[Path]:
        if os.environ.get("STACKCHAN_FACE_DOWNLOADS") == "0":
            raise EngineError("STACKCHAN_FACE_DOWNLOADS forbids the download")
        file = folder / self.name
        if not self.in_archive:
            return [download_checked(self.url, self.sha256, self.size, file)]
        packed = download_checked(self.url, self.sha256, self.size, folder / "all.zip")
        with zipfile.ZipFile(packed) as archive:
            (member,) = (n for n in archive.namelist() if Path(n).name == self.name)
            with archive.open(member) as source, file.open("wb") as target:
                shutil.copyfileobj(source, target)
        return [file]


BLAZEFACE = Weights(
    "blaze_face_short_range.tflite",
    "https://storage.googleapis.com/mediapipe-models/face_detector/"
    "blaze_face_short_range/float16/1/blaze_face_short_range.tflite",
    "b4578f35940bf5a1a655214a1cce5cab13eba73c1297cd78e1a04c2380b0152f",
    229_746,
)
YUNET = Weights(
    "face_detection_yunet_2023mar.onnx",
    hf_hub_url("opencv/face_detection_yunet", "face_detection_yunet_2023mar.onnx"),
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    232_589,
)
ARCFACE = Weights(
    "w600k_r50.onnx",
    "https://github.com/deepinsight/insightface/releases/download/model-zoo/"
    "buffalo_l.zip",
    "80ffe37d8a5940d59a7384c201a2a38d4741f2f3c51eef46ebb28218a7b0ca2f",
    288_621_354,
    in_archive=True,
)
EXPRESSIONS = Weights(
    "enet_b0_8_best_afew.onnx",
    "https://raw.githubusercontent.com/sb-ai-lab/EmotiEffLib/"
    "520a051c64cd191521e5934655314e769a319684/"
    "models/affectnet_emotions/onnx/enet_b0_8_best_afew.onnx",
    "7aa2ea31c1311f4f8aa9d3fdb085d418dd4e7a48c4b9ed41df8c044f91d0213f",
    16_039_595,
)
DLIB_LANDMARKS = "shape_predictor_5_face_landmarks.dat"
DLIB_RESNET = "dlib_face_recognition_resnet_model_v1.dat"


def dlib_file(name: str) -> Path:
    """Return one of dlib's models, which the `sight` extra installs."""
    # The package is not imported: it needs pkg_resources, which no longer exists.
    spec = find_spec("face_recognition_models")
    if not (spec and spec.origin):
        raise EngineError(f"its weights are missing; run {install_command('sight')}")
    return Path(spec.origin).parent / "models" / name
