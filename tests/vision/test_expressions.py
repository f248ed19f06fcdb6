import json

import numpy as np
import pytest
from emotiefflib import facial_analysis

from brain_server.vision import baselines, weights
from brain_server.vision.baselines import CHANNELS, Baselines
from brain_server.vision.expressions import ExpressionReader
from brain_server.vision.portrait import BOX, POINTS, Portrait

from .camera import room
from .server import serve_vision
from .tiny_models import save_projection


@pytest.fixture
def model(models):
    file = models / weights.EXPRESSIONS.name
    save_projection(file, 224, len(CHANNELS), gain=0.1)
    return file


async def reading(client, frame):
    (face,) = (await client.faces(frame, expression=True)).faces
    return face.expression


def test_scores_agree_with_the_models_own_library(model, random, monkeypatch):
    monkeypatch.setattr(facial_analysis, "get_model_path_onnx", lambda _: str(model))
    library = facial_analysis.EmotiEffLibRecognizer("onnx", model.stem)
    pixels = np.array(room(random).resize((300, 300)))
    x, y, width, height = BOX
    face = pixels[y : y + height, x : x + width]
    _, (expected,) = library.predict_emotions(face, logits=False)

    assert ExpressionReader()(Portrait(pixels, POINTS)) == pytest.approx(
        expected, abs=1e-5
    )
    assert [c.lower() for c in library.idx_to_emotion_class.values()] == [*CHANNELS]


def test_z_is_against_the_persons_own_past(tmp_path, random):
    kept = Baselines(tmp_path / "expressions.json")
    past = random.dirichlet(np.ones(8), 100)
    for scores in past:
        assert kept.observe("Ada", scores)["z"] is None
        kept.observe("Bo", np.eye(8)[6])
    sad = np.eye(8)[6]
    expected = (sad - past.mean(axis=0)) / past.std(axis=0)
    assert [*kept.observe("Ada", sad)["z"].values()] == pytest.approx(
        expected, abs=1e-3
    )
    assert kept.observe("Bo", sad)["z"]["sadness"] == 0


def test_the_baseline_follows_a_lasting_change(tmp_path, monkeypatch):
    monkeypatch.setattr(baselines, "WINDOW_FRAMES", 10)
    kept = Baselines(tmp_path / "expressions.json")
    for _ in range(100):
        kept.observe("Ada", np.eye(8)[5])
    z = [kept.observe("Ada", np.eye(8)[4])["z"]["happiness"] for _ in range(40)]
    assert z[0] > 10
    assert z[-1] < 0.2


async def test_only_members_have_a_baseline_until_it_is_reset(
    yunet, model, folder, frame_of, monkeypatch
):
    monkeypatch.setattr(baselines, "WARM_UP_FRAMES", 2)
    file = folder / "expressions.json"
    async with serve_vision(folder) as eyes:
        await eyes.client.enrol("Ada", frame_of(0))
        assert (await eyes.client.faces(frame_of(0))).faces[0].expression is None
        assert (await eyes.client.status()).expression.state == "unused"
        assert await reading(eyes.client, frame_of(1)) is None
        for _ in range(2):
            assert (await reading(eyes.client, frame_of(0))).z is None
    ((name, stored),) = json.loads(file.read_text())["people"].items()
    assert (name, [*stored]) == ("Ada", ["frames", "mean", "variance"])

    async with serve_vision(folder) as eyes:
        warm = await reading(eyes.client, frame_of(0))
        assert (warm.frames, (*warm.z,)) == (3, CHANNELS)
        assert sum(warm.scores.values()) == pytest.approx(1, abs=0.01)
        await eyes.client.reset_baselines()
        assert "Ada" not in file.read_text()
        assert (await reading(eyes.client, frame_of(0))).frames == 1
        await eyes.client.forget("Ada")
    assert "Ada" not in file.read_text()


@pytest.mark.parametrize("trouble", ["STACKCHAN_MODELS", "damaged"])
async def test_verdicts_go_on_without_expressions(
    request, home, folder, frame_of, trouble
):
    if trouble == "damaged":
        request.getfixturevalue("model")
        (folder / "expressions.json").write_text("[")
    (face,) = (await home.faces(frame_of(0), expression=True)).faces
    assert (face.name, face.expression) == ("Ada", None)
    expression = (await home.status()).expression
    assert expression.state == "failed"
    assert trouble in expression.problem
