import numpy as np
import pytest


@pytest.fixture
def noise():
    def noise(height, width, is_opaque=True):
        image = np.random.default_rng(height * width).random((height, width, 4), np.float32)
        image[..., 3] = 1 if is_opaque else 0.05 + 0.95 * image[..., 3]
        return image

    return noise


@pytest.fixture
def filtered(launch):
    def filtered(image, steps=1, **settings):
        runner = launch("filters", {"image": image}, **settings)
        runner.run(steps)
        return runner.scene.state()["image"]

    return filtered


@pytest.fixture
def render(cli, device):
    """`render filters` with these arguments and settings. Gives its error output."""

    def render(*arguments, status=0, **settings):
        options = [part for pair in settings.items() for part in ("--set", "{}={}".format(*pair))]
        result = cli("render", "filters", *arguments, *options, "--backend", device.backend)
        assert result[0] == status, result[2]
        return result[2]

    return render


@pytest.fixture
def launches(device, monkeypatch):
    """The names of the kernels launched so far."""
    names = []
    monkeypatch.setattr(device, "on_launch", names.append)
    return names
