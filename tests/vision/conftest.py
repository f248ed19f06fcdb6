import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from brain_server.vision import weights

from .camera import portraits, shoot
from .server import serve_vision

OWN_MODELS = os.environ.get("STACKCHAN_MODELS")


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    """An empty folder of models, and an empty cache."""
    folder = tmp_path / "models"
    folder.mkdir()
    monkeypatch.setenv("STACKCHAN_MODELS", str(folder))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return folder


@pytest.fixture
def eval_data():
    if not (folder := os.environ.get("STACKCHAN_EVAL_DATA")):
        pytest.skip("STACKCHAN_EVAL_DATA does not name a folder of faces")
    return Path(folder)


@pytest.fixture
def yunet(eval_data, models):
    shutil.copy(eval_data / "models" / weights.YUNET.name, models)


@pytest.fixture
def blazeface(models):
    file = Path(OWN_MODELS or "", weights.BLAZEFACE.name)
    if not file.exists():
        pytest.skip(f"STACKCHAN_MODELS does not hold {file.name}")
    shutil.copy(file, models)


@pytest.fixture
def people(eval_data):
    """Each person's neutral and smiling portrait."""
    return list(portraits(eval_data).values())


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def frame_of(people, random):
    def frame_of(person, width=80, blur=0.6, light=0.8):
        return shoot(people[person][1], width, random, blur=blur, light=light).jpeg

    return frame_of


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "brain").mkdir()
    return tmp_path / "brain"


@pytest.fixture
async def eyes(folder):
    async with serve_vision(folder) as eyes:
        yield eyes


@pytest.fixture
async def home(yunet, eyes, people):
    """A client whose brain knows person 0 as Ada."""
    await eyes.client.enrol("Ada", people[0][0].read_bytes())
    return eyes.client
