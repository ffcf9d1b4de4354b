import numpy as np
import pytest


@pytest.fixture
def world(launch):
    """Start on an array of blocks, by default under a white sky and with no floor."""

    def world(voxels, palette=None, size=(16, 16), **settings):
        arrays = {"voxels": np.asarray(voxels)} | ({} if palette is None else {"palette": palette})
        plain = {"environment": "white", "floor": False, "bloom": 0}
        runner = launch("voxels", arrays, **plain | settings)
        runner.scene.resize(size)
        return runner

    return world


@pytest.fixture
def click():
    """Use a tool on what is under a point of the level plan, from far above."""

    def click(runner, x, z, **settings):
        view = {name: getattr(runner.params, name) for name in ("position", "look_at")}
        runner.update({"position": (x, 300, z), "look_at": (x, 0, z), **settings})
        runner.scene.edit(tuple(side / 2 for side in runner.scene.film.size))
        runner.update(view)

    return click
