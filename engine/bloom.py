"""Bloom: a lens spreads a share of the light over every scale, and adds none."""

import math

from engine.device import Device, Image, Size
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
        self._size: Size | None = None
        self._halves: list[Image] = []
        self._shares: list[float] = []

    def spread(self, picture: Image, amount: float) -> None:
        if not amount:
            return
        if picture.size != self._size:
            self._allocate(picture.size)
        levels = [picture, *self._halves]
        for finer, coarser in zip(levels, self._halves, strict=False):
            self._shader.halve(coarser.size, source=finer, level=coarser)
        # What would spread over less than two pixels stays where it is.
        shares = [1 - amount * sum(self._shares), *(amount * each for each in self._shares)]
        for index in reversed(range(len(self._halves))):
            self._shader.blend(
                levels[index].size,
                level=levels[index],
                source=levels[index + 1],
                weights=(shares[index], shares[-1] if index + 2 == len(levels) else 1.0),
            )

    def _allocate(self, size: Size) -> None:
        levels = range(1, math.ceil(math.log2(_SCALES[1] * size[1]) + 0.5))
        self._halves = [
            self._device.image((-(-size[0] >> level), -(-size[1] >> level)), "rgba32f")
            for level in levels
        ]
        self._shares = [_share(level, size[1]) for level in levels]
        self._size = size
