"""The world's cells on the GPU, and the bricks that summarise them: see voxels/grid.glsl."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pyglm import glm

from engine import progress
from engine.device import Array, Device
from engine.shader import Shader

BRICK = 4  # cells a side
_ROW_BYTES = 4 << 13
_WIDEST, _TALLEST = 64, 16  # bricks, of an empty box. An edit's effects reach no further
_SLAB_BRICKS = 1 << 18  # in one dispatch, between reports of progress


@dataclass(frozen=True)
class Box:
    """From `low` to just short of `high`, in cells or in bricks."""

    low: glm.ivec3
    high: glm.ivec3

    @classmethod
    def at(cls, low: Any, size: Any) -> Self:
        corner = glm.ivec3(*map(int, low))
        return cls(corner, corner + glm.ivec3(*map(int, size)))

    @property
    def size(self) -> tuple[int, int, int]:
        x, y, z = glm.max(self.high - self.low, glm.ivec3(0))
        return x, y, z

    @property
    def volume(self) -> int:
        x, y, z = self.size
        return x * y * z

    @property
    def slices(self) -> tuple[slice, ...]:
        return tuple(map(slice, self.low, self.high))

    def moved(self, by: glm.ivec3) -> "Box":
        return Box(self.low + by, self.high + by)

    def grown(self, x: int, y: int, z: int) -> "Box":
        return Box(self.low - glm.ivec3(x, y, z), self.high + glm.ivec3(x, y, z))

    def __and__(self, other: "Box") -> "Box":
        return Box(glm.max(self.low, other.low), glm.min(self.high, other.high))

    def __or__(self, other: "Box") -> "Box":
        return Box(glm.min(self.low, other.low), glm.max(self.high, other.high))

    def bricks(self) -> "Box":
        """Those that this box of cells touches."""
        return Box.at((low := np.array(self.low) // BRICK), -(-np.array(self.high) // BRICK) - low)


class Grid:
    """Its `room` starts at 0. The `bounds` within that hold every block."""

    def __init__(
        self,
        device: Device,
        shader: Shader,
        room: Box,
        bounds: Box,
        voxels: Array | None = None,
    ) -> None:
        self.device, self.shader, self.room, self.bounds = device, shader, room, bounds
        self.all_bricks = room.bricks()
        count = self.all_bricks.volume
        store = np.zeros((-(-count * BRICK**3 // _ROW_BYTES), _ROW_BYTES), np.uint8)
        if voxels is not None:
            self._within_bounds(store)[:] = voxels
        self._cells = device.image_of(store.view(np.uint32), "r32ui")
        self._bricks = device.scratch(16 * count)
        self._partial_widths = device.scratch(8 * count)

    def _within_bounds(self, store: Array) -> Array:
        shape = [BRICK * side for side in self.all_bricks.size]
        cells = store.reshape(-1).view(np.uint8)[: self.all_bricks.volume * BRICK**3]
        return cells.reshape(shape)[self.bounds.slices]

    def read(self) -> Array:
        return np.ascontiguousarray(self._within_bounds(self._cells.read()))

    def resources(self) -> dict[str, Any]:
        return {
            "cells": self._cells,
            "bricks": self._bricks,
            "brick_counts": self.all_bricks.size,
            "room": self.room.size,
            "bounds_low": tuple(self.bounds.low),
            "bounds_high": tuple(self.bounds.high),
        }

    def run(
        self, kernel: str, bricks: Box, given: Mapping[str, Any], shader: Shader | None = None
    ) -> None:
        """With a thread for each of the bricks that is in the grid."""
        box = bricks & self.all_bricks
        _, height, depth = box.size
        thickness = max(_SLAB_BRICKS // max(height * depth, 1), 1)
        for first in range(box.low.x, box.high.x, thickness):
            if first > box.low.x and self.device.is_software:
                progress.report("Building the world", first / box.high.x)
            slab = box & Box.at((first, *box.low.yz), (thickness, height, depth))
            corners = {"box_low": tuple(slab.low), "box_high": tuple(slab.high)}
            getattr(shader or self.shader, kernel)(
                slab.size[::-1], **{**self.resources(), **given, **corners}
            )

    def summarise(self, bricks: Box) -> None:
        """Call after the cells of these bricks have changed."""
        given = {"partial_widths": self._partial_widths, "widest": _WIDEST}
        self.run("mark_filled", bricks, given)
        self.run("measure_y", bricks.grown(0, _TALLEST, 0), given)
        self.run("measure_x", bricks.grown(_WIDEST, _TALLEST, 0), given)
        self.run("measure_z", bricks.grown(_WIDEST, _TALLEST, _WIDEST), given)

    def copy(self, bricks: Box) -> Array:
        """Their cells, in an order that only `exchange` need know."""
        return self.exchange(bricks, np.zeros(bricks.volume * BRICK**3, np.uint8), only_reads=True)

    def exchange(self, bricks: Box, cells: Array, only_reads: bool = False) -> Array:
        assert bricks.volume <= _SLAB_BRICKS
        words = self.device.buffer_of(cells)
        self.run("exchange", bricks, {"words": words, "only_reads": only_reads})
        return words.read(np.uint8)
