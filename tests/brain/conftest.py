import io
import os
from contextlib import AsyncExitStack
from pathlib import Path

import aiohttp
import pytest

from custom_components.stackchan.brain import BrainClient

from .chat_stand_ins import Bench
from .process import decode, run_brain, steady_models, stream


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    return steady_models(tmp_path_factory.mktemp("models"))


@pytest.fixture(scope="session")
def brain(tmp_path_factory, models):
    with run_brain(tmp_path_factory.mktemp("brain"), STACKCHAN_MODELS=models) as brain:
        brain.wait_until_ready()
        yield brain
    assert brain.process.returncode == 0
    assert "Traceback" not in brain.log
    assert "lamp" not in brain.log
    assert brain.token not in brain.log


@pytest.fixture
async def session():
    async with aiohttp.ClientSession() as session:
        yield session


@pytest.fixture
async def http(brain):
    async with aiohttp.ClientSession(brain.url, headers=brain.headers) as session:
        yield session


@pytest.fixture
def client(session, brain):
    return BrainClient(session, brain.url, brain.token)


@pytest.fixture
def say(client):
    async def say(*chunks):
        wav = [part async for part in client.synthesize(stream(*chunks), "en", None)]
        return decode(io.BytesIO(b"".join(wav)))

    return say


@pytest.fixture
async def bench(tmp_path):
    async with AsyncExitStack() as stack:
        yield Bench(tmp_path, stack)


@pytest.fixture
def eval_data():
    if not (folder := os.environ.get("STACKCHAN_EVAL_DATA")):
        pytest.skip("STACKCHAN_EVAL_DATA does not name a folder of recordings")
    return Path(folder)
