"""Edits to a grid that can be undone and redone."""

import zlib
from dataclasses import dataclass, replace

import numpy as np

from engine.device import Array
from scenes.voxels.grid import Box, Grid


@dataclass(frozen=True)
class _Memory:
    """Some bricks as they are in another version of the world."""

    version: int
    bounds: Box
    bricks: Box
    cells: bytes


class History:
    def __init__(self) -> None:
        self.version = 0  # no two states that edits have led to share one
        self._newest = 0
        self.past: list[_Memory] = []
        self.future: list[_Memory] = []

    def record(self, bounds: Box, bricks: Box, cells: Array) -> None:
        """Given what an edit has just replaced."""
        self.past.append(_Memory(self.version, bounds, bricks, zlib.compress(cells.data, 1)))
        self.future.clear()
        self.version = self._newest = self._newest + 1

    def travel(self, grid: Grid, is_forward: bool) -> Box:
        """Undo or redo one edit, and give the bricks that this changed."""
        ahead, behind = (self.future, self.past) if is_forward else (self.past, self.future)
        memory = ahead.pop()
        left = grid.exchange(memory.bricks, np.frombuffer(zlib.decompress(memory.cells), np.uint8))
        cells = zlib.compress(left.data, 1)
        behind.append(replace(memory, version=self.version, bounds=grid.bounds, cells=cells))
        self.version, grid.bounds = memory.version, memory.bounds
        return memory.bricks
