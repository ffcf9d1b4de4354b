"""The plan of the town, the lie of its land, and the place where its pieces gather.

The plan is drawn square, in metres, with the river running along x. It is bent as it is built,
so that the river and the streets beside it wind.
"""

import math
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.device import Array
from engine.formats.models.model import WHITE, Material, Mesh
from engine.formats.models.shapes import Shape, merge, sheet

MATT = Material(WHITE)
SATIN = Material(WHITE, roughness=0.35, specular=0.5)
GLOSSY = Material(WHITE, roughness=0.2, specular=1.0)
WET = Material(WHITE, roughness=0.08, specular=1.0, ior=1.33)


class Plot(NamedTuple):
    """A rectangle on the plan. North is -z."""

    west: float
    east: float
    north: float
    south: float

    @property
    def centre(self) -> tuple[float, float]:
        return (self.west + self.east) / 2, (self.north + self.south) / 2

    def grown(self, by: float) -> "Plot":
        return Plot(self.west - by, self.east + by, self.north - by, self.south + by)

    def distance(self, x: Array, z: Array) -> Array:
        """From points to the plot; 0 inside it."""
        nearest_x, nearest_z = x.clip(self.west, self.east), z.clip(self.north, self.south)
        return np.asarray(np.hypot(x - nearest_x, z - nearest_z))


EDGE = 420.0  # of the world, each way from its middle
ROAD = 6.0  # wide
KERB = 0.2  # high
WATER_LEVEL = -2.4
BRIDGE_LEVEL = 0.55
RIVER = Plot(-EDGE, EDGE, 16, 40)
RAILWAY = Plot(-47, -41, -130, 170)
AVENUES = (-30.0, 12.0, 54.0, 96.0)  # the x of each road that runs north
NORTH_STREETS = (-88.0, -57.0, -26.0, 7.0)  # the z of each road beside the river
SOUTH_STREETS = (48.0, 79.0)
BRIDGES = AVENUES[1::2]
TOWN = Plot(-35, 101, -93, 84)

_SWAY, _SWAY_LENGTH = 7.0, 42.0
# The x, z, radius and height of each.
_HILLS = (
    (-108, -38, 42, 15),
    (-48, -182, 50, 30),
    (-150, -130, 70, 26),
    (60, -190, 70, 24),
    (200, -70, 70, 24),
    (-44, 222, 50, 30),
    (-170, 130, 70, 20),
    (160, 170, 80, 22),
)


def ground_height(x: Array, z: Array) -> Array:
    """Hills, which level out towards the town and the river."""
    hills = sum(top * np.exp(-((x - a) ** 2 + (z - b) ** 2) / r**2) for a, b, r, top in _HILLS)
    swell = 1.5 + 1.5 * np.sin(x / 23 + 1) * np.sin(z / 29)
    clearance = np.minimum(TOWN.grown(6).distance(x, z), RIVER.grown(4).distance(x, z))
    return np.asarray((hills + swell) * np.tanh((clearance / 30) ** 2))


def _sway(x: Array) -> tuple[Array, Array]:
    """How far south the plan is pushed, and the slope of that."""
    phase = (x - 5) / _SWAY_LENGTH
    return _SWAY * (np.cos(phase) - 1), -_SWAY / _SWAY_LENGTH * np.sin(phase)


def spaced(start: float, end: float, step: float) -> Array:
    """From one end to the other, in equal steps no longer than `step`."""
    return np.linspace(start, end, int(np.ceil(abs(end - start) / step)) + 1)


def right_across(step: float) -> Array:
    """From one edge of the world to the other: about `step` apart in town, and further outside."""
    return np.asarray(EDGE * np.sinh(spaced(-3, 3, step / 60)) / np.sinh(3))


def grid(x: ArrayLike, z: ArrayLike) -> tuple[Array, Array]:
    """The x and the z of every pairing of the two."""
    every_x, every_z = np.meshgrid(np.asarray(x), np.asarray(z))
    return every_x.ravel(), every_z.ravel()


def surface(x: Array, z: Array, lift: float = 0.0) -> Shape:
    """The ground over a grid of rising x and rising z."""
    across, along = np.meshgrid(x, z[::-1])
    return sheet(np.stack([across, ground_height(across, along) + lift, along], axis=-1))


class Site:
    """A town under construction."""

    def __init__(self, detail: float, seed: int) -> None:
        self.detail = detail
        # How finely things are modelled: 0 is blocks, 1 has windows, and 2 has tiles and trim.
        self.finish = (detail >= 0.08) + (detail >= 0.45)
        self.step = (14.0, 7.0, 3.5)[self.finish]  # between the vertices of whatever is bent
        self.random = np.random.default_rng(seed)
        self.tree_spots: list[tuple[Array, Array]] = []  # x and z, kept until the trees are planted
        self._pieces: defaultdict[Material, list[Shape]] = defaultdict(list)

    @property
    def triangles(self) -> int:
        return sum(len(piece.faces) for pieces in self._pieces.values() for piece in pieces)

    def share(self, count: float) -> int:
        """How many to make of something small, which has `count` at the usual detail."""
        return round(count * math.pow(self.detail, 0.7))

    def pick(self, choices: ArrayLike, count: int | None = None) -> Array:
        return np.asarray(self.random.choice(np.asarray(choices), count))

    def scatter(self, plot: Plot, count: int) -> tuple[Array, Array]:
        x = self.random.uniform(plot.west, plot.east, count)
        return x, self.random.uniform(plot.north, plot.south, count)

    def lay(self, shape: Shape, material: Material = MATT) -> None:
        """Add something that was drawn on the plan, bending it to suit."""
        positions, normals = shape.positions.copy(), shape.normals.copy()
        push, slope = _sway(positions[:, 0])
        positions[:, 2] += push
        normals[:, 0] -= slope * normals[:, 2]
        self._pieces[material].append(replace(shape, positions=positions, normals=normals))

    def place(
        self,
        shape: Shape,
        x: ArrayLike,
        z: ArrayLike,
        angles: ArrayLike = 0.0,
        *,
        sizes: ArrayLike = 1.0,
        colours: ArrayLike | None = None,
        lift: ArrayLike = 0.0,
        material: Material = SATIN,
        follows_bend: bool = True,
    ) -> None:
        """Stand rigid copies on the ground. Things on an avenue should not turn with the bend."""
        across, along = np.broadcast_arrays(np.atleast_1d(x), np.asarray(z))
        push, slope = _sway(across)
        places = np.stack([across, ground_height(across, along) + lift, along + push], axis=-1)
        headings = np.subtract(angles, follows_bend * np.degrees(np.arctan(slope)))
        self._pieces[material].append(shape.copies(places, headings, sizes, colours))

    def meshes(self) -> list[Mesh]:
        return [merge(pieces).mesh(material) for material, pieces in self._pieces.items()]
