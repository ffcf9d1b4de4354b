import pytest

from engine.runner import Runner
from engine.scene import Start
from scenes.hyperbolic import Hyperbolic
from scenes.hyperbolic.opening import Subject


@pytest.fixture
def stage(device):
    """Start on a world, by default at the origin and with no sky. `photograph` then uses it too."""

    def stage(world, size=(16, 16), seed=0, **settings):
        is_long = device.is_software and settings.get("bounces", 0) > 32
        plain = {"environment": "none", "mode": "wavefront" if is_long else "single-kernel"}
        runner = Runner(Hyperbolic, device, plain | settings, seed, Start(content=Subject(world)))
        runner.scene.resize(size)
        return runner

    return stage
