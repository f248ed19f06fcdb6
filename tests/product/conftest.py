from tests.brain.conftest import bench, models, session  # noqa: F401 - fixtures
