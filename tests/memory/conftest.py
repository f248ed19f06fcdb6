import pytest

from .rig import opened


@pytest.fixture
async def rig(tmp_path):
    async with opened(tmp_path) as rig:
        yield rig
