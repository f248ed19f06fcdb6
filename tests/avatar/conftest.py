import numpy as np
import pytest

from avatar import build

from .sheets import make_sheet


@pytest.fixture
def run_build(tmp_path, capsys):
    """Build a layout, and return its frames in RGB and its warnings."""

    def run(layout):
        capsys.readouterr()
        build.main(["--layout", str(layout), "--out", str(tmp_path / "out")])
        words = np.fromfile(tmp_path / "out/matrix.bin", "<u2").reshape(
            6, 3, 5, 120, 160
        )
        channels = (words >> 11 << 3, (words >> 5 & 63) << 2, (words & 31) << 3)
        return np.stack(channels, axis=-1).astype(np.int16), capsys.readouterr().err

    return run


@pytest.fixture(scope="session")
def comic():
    return make_sheet("comic")


@pytest.fixture(scope="session")
def brief():
    """The least that blinks and talks."""
    keys = ["faces.idle", "eyes.closed", "mouths.open"]
    return make_sheet("comic", cell=160, columns=3, keys=keys)
