import asyncio
import hashlib
import io
import zipfile
from dataclasses import replace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from brain_server.errors import EngineError
from brain_server.vision import detectors, weights
from brain_server.vision import models as loading
from brain_server.vision.config import RECOGNISERS
from custom_components.stackchan.brain.vision import Person

from .camera import encode, room
from .server import refusal, serve_vision, verdicts
from .tiny_models import save_projection


class Publisher:
    """Serves one file on loopback."""

    def __init__(self):
        self.content, self.requests, self.open = None, 0, asyncio.Event()
        self.open.set()

    async def serve(self, _request):
        self.requests += 1
        await self.open.wait()
        return web.Response(body=self.content, status=200 if self.content else 503)


@pytest.fixture
async def publisher(monkeypatch):
    publisher, app = Publisher(), web.Application()
    app.router.add_get("/file", publisher.serve)
    async with TestServer(app) as server:
        publisher.url = str(server.make_url("/file"))
        for name, path in (("YUNET", "/file"), ("BLAZEFACE", "/missing")):
            local = replace(getattr(weights, name), url=str(server.make_url(path)))
            monkeypatch.setattr(detectors, name, local)
        monkeypatch.delenv("STACKCHAN_FACE_DOWNLOADS")
        yield publisher


async def detector_after_a_frame(client, random):
    await client.faces(encode(room(random)), identify=False)
    return (await client.status()).detection


async def test_nothing_is_fetched_before_use_nor_again_soon(publisher, eyes, random):
    status = await eyes.client.status()
    layers = (status.detection, status.recognition, status.expression)
    assert [layer.state for layer in layers] == ["unused"] * 3
    assert publisher.requests == 0

    for _ in range(3):
        detection = await detector_after_a_frame(eyes.client, random)
    assert (detection.engine, publisher.requests) == ("dlib HOG", 1)
    for advice in ("503", weights.YUNET.name, "STACKCHAN_MODELS"):
        assert advice in detection.problem


async def test_a_failed_download_is_made_good_later(
    publisher, eval_data, folder, random, monkeypatch
):
    monkeypatch.setattr(loading, "FIRST_RETRY_SECONDS", 0)
    async with serve_vision(folder) as eyes:
        assert (await detector_after_a_frame(eyes.client, random)).problem
        publisher.content = (eval_data / "models" / weights.YUNET.name).read_bytes()
        async with asyncio.timeout(60):
            while (await detector_after_a_frame(eyes.client, random)).problem:  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        assert (await eyes.client.status()).detection.engine == "YuNet"


async def test_a_stalled_download_does_not_stall_sight(
    publisher, eyes, random, monkeypatch
):
    publisher.open.clear()
    monkeypatch.setattr(loading, "PATIENCE_SECONDS", 0)
    frame = encode(room(random))
    assert (await refusal(eyes.client.faces(frame))).code == "loading"
    async with asyncio.timeout(20):
        while (await eyes.client.status()).detection.state != "ready":  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    assert (await eyes.client.faces(frame)).faces == ()
    publisher.open.set()


async def test_only_a_verified_file_is_kept(publisher, tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("pack/wanted.onnx", "weights")
        archive.writestr("pack/other.onnx", "more")
    good = packed.getvalue()
    digest = hashlib.sha256(good).hexdigest()
    model = weights.Weights(
        "wanted.onnx", publisher.url, digest, len(good), in_archive=True
    )

    def kept():
        files = (tmp_path / "cache").rglob("*.*")
        return [f.name for f in files if f.is_file() and f.suffix != ".lock"]

    for publisher.content in (good[:-1], good + bytes(1 << 20), b"<html>Sign in"):
        with pytest.raises(EngineError, match="wrong checksum"):
            await asyncio.to_thread(model.find)
        assert kept() == []
    publisher.content = good
    assert (await asyncio.to_thread(model.find)).read_text() == "weights"
    assert kept() == ["wanted.onnx"]


async def test_a_broken_model_file_disables_only_itself(yunet, models, eyes, frame_of):
    (models / weights.BLAZEFACE.name).write_text("<html>Not found")
    assert len((await eyes.client.faces(frame_of(0))).faces) == 1
    assert (await eyes.client.status()).detection.engine == "YuNet"


async def test_missing_libraries_are_named_at_once(folder, random, monkeypatch):
    monkeypatch.setitem(loading.LIBRARIES, "sight", ("no_such_library",))
    async with serve_vision(folder) as eyes:
        detection = (await eyes.client.status()).detection
        error = await refusal(eyes.client.faces(encode(room(random))))
    assert detection.state == "failed"
    assert 'pip install ".[sight]"' in detection.problem
    assert (error.code, str(error)) == ("detection_unavailable", detection.problem)


@pytest.mark.parametrize(
    ("recogniser", "state"), [("none", "off"), ("insightface", "failed")]
)
async def test_detection_works_without_a_recogniser(
    yunet, folder, frame_of, recogniser, state
):
    async with serve_vision(folder, recogniser=recogniser) as eyes:
        error = await refusal(eyes.client.enrol("Ada", frame_of(0)))
        assert error.code == "recognition_unavailable"
        assert (await eyes.client.status()).recognition.state == state
        assert [who for who, _ in await verdicts(eyes.client, frame_of(0))] == [
            "unsure"
        ]


async def test_insightface_keeps_its_own_features(
    home, folder, models, frame_of, monkeypatch
):
    save_projection(models / weights.ARCFACE.name, 112, 512)
    # To a model so small all faces are much alike.
    strict = replace(RECOGNISERS["insightface"], stranger_below=0.99, owner_from=0.999)
    monkeypatch.setitem(RECOGNISERS, "insightface", strict)
    ada = frame_of(0)
    async with serve_vision(folder, recogniser="insightface") as eyes:
        status = await eyes.client.status()
        assert "non-commercial" in status.recognition.notice
        assert (status.people, await eyes.client.people()) == (0, (Person("Ada", 0),))
        assert await verdicts(eyes.client, ada) == [("unsure", "nobody_enrolled")]

        assert await eyes.client.enrol("Ada", ada) == Person("Ada", 1)
        assert await verdicts(eyes.client, ada) == [("owner", "Ada")]
        assert await verdicts(eyes.client, frame_of(1)) == [("stranger", None)]
    async with serve_vision(folder) as eyes:
        assert await eyes.client.people() == (Person("Ada", 1),)
        assert await verdicts(eyes.client, ada) == [("owner", "Ada")]
