import pytest


@pytest.fixture
def look(launch):
    """Start the demo for pictures of a size."""

    def look(size=(64, 36), **settings):
        runner = launch("mandelbrot", **settings)
        runner.scene.resize(size)
        return runner

    return look


@pytest.fixture
def counts_of(look):
    def counts_of(size=(64, 36), **settings):
        runner = look(size, **settings)
        runner.run(1)
        return runner.scene.state()["iterations"]

    return counts_of
