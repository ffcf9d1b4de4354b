"""Draws particles as soft glows, at a cost that does not grow with their size.

A demo's kernel calls `splat` or `splat_together` of lib/splat.glsl for each particle:

    shader.scatter((count,), **self.view(size), **splatter.begin(size, count))
    shader.compose(size, picture=target, **splatter.develop())
"""

from typing import Any, NamedTuple

import numpy as np

from engine.device import Device, Image, Size
from engine.glsl import SHADERS
from engine.shader import Shader

_SHADER = SHADERS / "engine" / "splatter.comp"
_MARGIN = 3  # texels, as SPLAT_MARGIN
_RUN = 8  # texels, as SPLAT_RUN
_TEXEL_BYTES = 32
_COARSEST_ROWS = 6
CROWD = 1 << 19  # more particles than this hide the grain of giving each a single texel


class _Level(NamedTuple):
    first: int  # texel in the sums
    width: int
    height: int
    scale: int  # pixels along a texel's side

    @property
    def end(self) -> int:
        return self.first + -(-self.width * self.height // _RUN) * _RUN


def _pyramid(size: Size, finest_scale: int) -> list[_Level]:
    levels: list[_Level] = []
    scale = finest_scale
    while len(levels) < 2 or levels[-1].scale * _COARSEST_ROWS < size[1]:
        width, height = (-(-side // scale) + 2 * _MARGIN for side in size)
        levels.append(_Level(levels[-1].end if levels else 0, width, height, scale))
        scale *= 2
    return levels


class Splatter:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._shader = Shader(device, _SHADER)
        self._size: Size | None = None

    def begin(self, size: Size, count: int) -> dict[str, Any]:
        """The resources of lib/splat.glsl, for a picture of about `count` glows."""
        if size != self._size:
            self._allocate(size)
        return {
            "splat_sums": self._sums,
            "splat_levels": self._table,
            "splat_finest_scale": float(self._levels[0].scale),
            "splat_top_level": len(self._levels) - 1,
            "splat_is_crowded": count > CROWD,
        }

    def _allocate(self, size: Size) -> None:
        device, finest_scale = self._device, 1
        # A picture too large for one buffer goes without its finest levels.
        while (levels := _pyramid(size, finest_scale))[-1].end * _TEXEL_BYTES > min(
            device.max_buffer_bytes, 1 << 31
        ):
            finest_scale *= 2
        self._size = None
        self._sums = device.buffer(levels[-1].end * _TEXEL_BYTES)
        self._table = device.buffer_of(np.array(levels, np.int32))
        self._images = [device.image((each.width, each.height), "rgba32f") for each in levels]
        self._levels, self._size = levels, size

    def develop(self) -> dict[str, Any]:
        """Sum what was splatted, and forget it. Gives the resources of lib/glows.glsl."""
        coarser: Image | None = None
        for level, image in zip(self._levels[::-1], self._images[::-1], strict=True):
            self._shader.develop(
                image.size,
                sums=self._sums,
                first=level.first,
                coarser=coarser or self._images[0],
                has_coarser=coarser is not None,
                developed=image,
            )
            coarser = image
        return {"glows": self._images[0], "glows_scale": float(self._levels[0].scale)}
