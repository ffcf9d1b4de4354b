"""Bodies as plain arrays, in the user's units, and the scales that describe them."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from engine.device import Array
from engine.formats.state import particle_count, shaped
from engine.scene import Arrays

MOST_BODIES = 1 << 22
FARTHEST = 1e28
FASTEST = 1e18
HEAVIEST = 1e60


class Population(IntEnum):
    """As in shaders/nbody/crowding.glsl."""

    STAR = 0
    BULGE = 1
    DISC = 2
    YOUNG = 3
    HALO = 4


@dataclass(frozen=True)
class Bodies:
    position: Array
    velocity: Array
    mass: Array
    population: Array

    @classmethod
    def checked(cls, arrays: Arrays) -> Self:
        count = particle_count(arrays, MOST_BODIES)
        return cls(
            shaped(arrays, "position", (count, 3), (-FARTHEST, FARTHEST)).astype(np.float64),
            shaped(arrays, "velocity", (count, 3), (-FASTEST, FASTEST)).astype(np.float64),
            shaped(arrays, "mass", (count,), (0, HEAVIEST)).astype(np.float64),
            shaped(arrays, "population", (count,), (0, max(Population)), 0).astype(np.uint8),
        )

    @classmethod
    def joined(cls, *parts: "Bodies") -> Self:
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.mass)

    def shining(self) -> Array:
        """An index of up to 20,000 or so bodies from all through, if possible not of the halo."""
        index = np.flatnonzero(self.population != Population.HALO)
        index = index if len(index) else np.arange(len(self))
        return index[:: len(index) // 20_000 | 1]

    def extent(self) -> tuple[Array, Array]:
        """The middle of what shines, and the distances from there that are not 0, in order."""
        position = self.position[self.shining()]
        middle = np.median(position, axis=0)
        distances = np.sort(np.linalg.norm(position - middle, axis=1))
        distances = distances[distances > 1e-30]
        return middle, distances if len(distances) else np.array([max(abs(middle).max(), 1.0)])

    def size(self) -> float:
        """The median distance from the middle, which no outlier can move."""
        distances = self.extent()[1]
        return float(distances[(len(distances) - 1) // 2])

    def typical_speed(self) -> float:
        return float(np.median(np.linalg.norm(self.velocity[self.shining()], axis=1)))
