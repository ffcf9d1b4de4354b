"""The particles as NumPy arrays, in the order that they were given."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from engine.device import Array
from engine.errors import UserError
from engine.formats.files import about
from engine.formats.state import particle_count, shaped
from engine.particles.scene import MOST_PARTICLES
from engine.scene import Arrays

TOP_SPEED = 100  # m/s along each axis: far past any splash, and what the fixed point has room for
# A node's sums have room for its first crowd at this speed, or for 16 times the crowd at 16 m/s.
ROOM = 256
_BRISK = 10.0  # m/s: what a fall can reach
_LEAST_CROWD = 16
_ANY = -1e9, 1e9


class Material(IntEnum):
    WATER = 0
    JELLY = 1
    SNOW = 2
    SAND = 3


@dataclass(frozen=True)
class Matter:
    """The fields are a state file's arrays."""

    position: Array
    velocity: Array
    affine: Array  # C, the velocity's gradient
    material: Array
    volume: Array
    deformation: Array | None  # F, if there are solids
    crowd: Array  # a grid, and the most that began in a cell of it: the fixed point's scale

    @classmethod
    def of(cls, arrays: Arrays, grid: int) -> Self:
        """Checks the arrays. What they leave out is water at rest density."""
        count = particle_count(arrays, MOST_PARTICLES)
        with about("mpm works in the unit cube"):
            position = shaped(arrays, "position", (count, 3), (0, 1))
        # A mean of nodes at the top speed may round to just above it.
        velocity = shaped(arrays, "velocity", (count, 3), (-TOP_SPEED - 1, TOP_SPEED + 1))
        material = shaped(arrays, "material", (count,), (0, max(Material)), default=0)
        if (material % 1).any():
            raise UserError("'material' must hold whole numbers")
        deformation = shaped(arrays, "deformation", (count, 3, 3), _ANY, default=np.eye(3))
        saved = shaped(arrays, "crowd", (2,), (1, MOST_PARTICLES), default=1)
        crowd = _crowd(position, grid)
        # The saved scale lets a run resume exactly, but the file may have been edited since.
        if saved[0] == grid and crowd[1] * max(abs(velocity).max(), _BRISK) <= ROOM * saved[1]:
            crowd = saved
        return cls(
            position,
            velocity,
            shaped(arrays, "affine", (count, 3, 3), _ANY, default=0),
            material.astype(np.uint8),
            shaped(arrays, "volume", (count,), (-1e3, 1e3), default=1),
            deformation if material.any() else None,
            crowd,
        )

    def arrays(self) -> Arrays:
        return {name: array for name, array in vars(self).items() if array is not None}


def _crowd(position: Array, grid: int) -> Array:
    cells = (position * np.float32(grid)).astype(np.int32) @ (grid + 1) ** np.arange(3, dtype="i4")
    return np.array([grid, max(np.unique(cells, return_counts=True)[1].max(), _LEAST_CROWD)])
