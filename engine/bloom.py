"""Bloom: a lens spreads a share of the light over every scale, and adds none."""

import math
from collections.abc import Callable, Iterator

from engine.device import Device, Image
from engine.glsl import SHADERS
from engine.shader import Shader

_SHADER = SHADERS / "engine" / "bloom.comp"
# The sides of the texels that take part, in picture heights, so that size changes nothing.
_SCALES = 1 / 512, 1 / 8


def _share(level: int, height: int) -> float:
    """How much of the octaves of `_SCALES` lies within the one around 2**level pixels."""
    finest, coarsest = (math.log2(scale * height) for scale in _SCALES)
    return max(min(level + 0.5, coarsest) - max(level - 0.5, finest), 0) / (coarsest - finest)


class Bloom:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._shader = Shader(device, _SHADER)
        self._halves: list[Image] = []
        self._planned: tuple[Image, float] | None = None
        self._passes: list[Callable[[], None]] = []

    def spread(self, picture: Image, amount: float) -> None:
        if not amount:
            return
        if (picture, amount) != self._planned:
            self._passes, self._planned = list(self._plan(picture, amount)), (picture, amount)
        for run in self._passes:
            run()

    def _plan(self, picture: Image, amount: float) -> Iterator[Callable[[], None]]:
        width, height = picture.size
        numbers = range(1, math.ceil(math.log2(_SCALES[1] * height) + 0.5))
        sizes = [(-(-width >> number), -(-height >> number)) for number in numbers]
        if sizes != [half.size for half in self._halves]:
            self._halves = [self._device.image(size, "rgba32f") for size in sizes]
        levels = [picture, *self._halves]
        for finer, coarser in zip(levels, self._halves, strict=False):
            yield self._shader.prepared("halve", coarser.size, source=finer, level=coarser)
        # What would spread over less than two pixels stays where it is.
        shares = [amount * _share(number, height) for number in numbers]
        shares.insert(0, 1 - sum(shares))
        for index in reversed(range(len(self._halves))):
            yield self._shader.prepared(
                "blend",
                levels[index + 1].size,
                level=levels[index],
                source=levels[index + 1],
                weights=(shares[index], shares[-1] if index + 2 == len(levels) else 1.0),
            )
