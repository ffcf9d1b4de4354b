"""Meshes made by code: a few primitives, and ways to place, paint, copy and join them.

Up is +y. Angles are in degrees, anticlockwise as seen from the tip of their axis.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.formats.models.model import Material, Mesh

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Shape:
    """Triangles that have no material yet. A shape is bare until painted, and paint stays."""

    positions: Array  # float32 [V, 3]
    normals: Array  # float32 [V, 3], of unit length
    faces: Array  # int32 [F, 3]
    paint: Array  # float32 [V, 4]: a colour and 1, or all 0 where bare

    def __add__(self, other: "Shape") -> "Shape":
        return merge([self, other])

    def moved(self, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> "Shape":
        return replace(self, positions=self.positions + _floats((x, y, z)))

    def scaled(self, factors: ArrayLike) -> "Shape":
        """By one positive factor, or by one for each axis."""
        scale = _floats(factors)
        return replace(self, positions=self.positions * scale, normals=_unit(self.normals / scale))

    def turned(self, angle: float, axis: str = "y") -> "Shape":
        turn = _rotations(angle, axis)
        return replace(self, positions=self.positions @ turn, normals=self.normals @ turn)

    def painted(self, colour: ArrayLike) -> "Shape":
        """With its bare parts in one colour, or in one for each vertex."""
        return replace(self, paint=_coat(self.paint, _floats(colour)))

    def with_faces(self, chosen: Array) -> "Shape":
        return replace(self, faces=self.faces[chosen])

    def faceted(self) -> "Shape":
        corners = self.positions[self.faces]
        normals = _unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        faces = np.arange(self.faces.size, dtype=np.int32).reshape(-1, 3)
        paint = self.paint[self.faces.ravel()]
        return Shape(corners.reshape(-1, 3), normals.repeat(3, axis=0), faces, paint)

    def copies(
        self,
        places: ArrayLike,
        angles: ArrayLike = 0.0,
        sizes: ArrayLike = 1.0,
        colours: ArrayLike | None = None,
        axis: str = "y",
    ) -> "Shape":
        """One at each place. The angle, size and colour are each shared, or one for each copy."""
        offsets = _floats(places).reshape(-1, 1, 3)
        count = len(offsets)
        turns = _rotations(np.broadcast_to(_floats(angles), count), axis)
        positions = self.positions @ (turns * _floats(sizes).reshape(-1, 1, 1))
        positions += offsets
        paint = self.paint
        if colours is not None:
            paint = _coat(paint, _floats(colours).reshape(-1, 1, 3))
        starts = np.arange(count, dtype=np.int32) * len(self.positions)
        return Shape(
            positions.reshape(-1, 3),
            (self.normals @ turns).reshape(-1, 3),
            (self.faces + starts[:, None, None]).reshape(-1, 3),
            np.broadcast_to(paint, (count, *self.paint.shape)).reshape(-1, 4),
        )

    def around(self, count: int, axis: str = "y") -> "Shape":
        """Copies spaced evenly about an axis."""
        return self.copies(np.zeros((count, 3)), np.arange(count) * 360 / count, axis=axis)

    def mesh(self, material: Material) -> Mesh:
        """Bare parts show the material's own colour."""
        is_painted = self.paint[:, 3] > 0
        colours = None
        if is_painted.any():
            colours = self.paint if is_painted.all() else _coat(self.paint, _floats((1, 1, 1)))
        return Mesh(self.positions, self.faces, material, self.normals, colours=colours)


def merge(shapes: Iterable[Shape]) -> Shape:
    parts = list(shapes)
    starts = np.cumsum([0, *(len(part.positions) for part in parts[:-1])], dtype=np.int32)
    return Shape(
        np.concatenate([part.positions for part in parts]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)]),
        np.concatenate([part.paint for part in parts]),
    )


def sheet(points: ArrayLike) -> Shape:
    """A smooth surface through a grid of points [rows, columns, 3].

    From the front, columns run to the right and rows upwards. A row given twice is a crease, a
    row of one point is a pole, and edges that coincide are joined smoothly.
    """
    grid = _floats(points)
    rows, columns = grid.shape[:2]
    areas = np.cross(grid[1:, 1:] - grid[:-1, :-1], grid[1:, :-1] - grid[:-1, 1:])
    beside = np.zeros((rows + 1, columns + 1, 3), np.float32)
    beside[1:-1, 1:-1] = areas
    if np.array_equal(grid[0], grid[-1]):
        beside[0], beside[-1] = beside[-2], beside[1]
    if np.array_equal(grid[:, 0], grid[:, -1]):
        beside[:, 0], beside[:, -1] = beside[:, -2], beside[:, 1]
    normals = beside[1:, 1:] + beside[1:, :-1] + beside[:-1, 1:] + beside[:-1, :-1]
    is_pole = (grid == grid[:, :1]).all(axis=(1, 2))
    normals[is_pole] = normals[is_pole, 1:].sum(axis=1, keepdims=True)

    positions = grid.reshape(-1, 3)
    first = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)[:-1, :-1]
    quad = np.array([0, 1, columns + 1, 0, columns + 1, columns], np.int32)
    faces = (first.reshape(-1, 1) + quad).reshape(-1, 3)
    corners = positions[faces]
    has_area = (corners != corners[:, [1, 2, 0]]).any(axis=2).all(axis=1)
    return _bare(positions, _unit(normals.reshape(-1, 3)), faces[has_area])


def loft(rings: ArrayLike) -> Shape:
    """A skin over rings of points, which rise and run anticlockwise as seen from above."""
    grid = _floats(rings)
    return sheet(np.concatenate([grid, grid[:, :1]], axis=1))


def circle(count: int) -> Array:
    """Points round the y axis at unit distance, in the order that `loft` wants."""
    angles = (np.arange(count) + 0.5) * (2 * np.pi / count)
    return np.stack([np.sin(angles), np.zeros(count), np.cos(angles)], axis=-1)


def lathe(profile: ArrayLike, sides: int) -> Shape:
    """Spin points (radius, height), which run up the outside, about the y axis."""
    radii, heights = _floats(profile).T[:, :, None, None]
    return loft(radii * circle(sides) + heights * np.array([0, 1, 0]))


def cylinder(radius: float, height: float, sides: int) -> Shape:
    """Closed, and standing on the origin."""
    foot, top = (radius, 0), (radius, height)
    return lathe([(0, 0), foot, foot, top, top, (0, height)], sides)


def ball(radius: float, sides: int) -> Shape:
    angles = np.linspace(0, np.pi, (sides + 1) // 2 + 1)
    # Rounding closes the pole, since sin(pi) is not quite 0.
    return lathe(radius * np.stack([np.sin(angles).round(9), -np.cos(angles)], axis=-1), sides)


def tube(path: ArrayLike, radius: float, sides: int) -> Shape:
    """Round a closed path, which must nowhere run straight along the z axis."""
    centres = _floats(path)
    along = _unit(np.roll(centres, -1, axis=0) - np.roll(centres, 1, axis=0))
    outward = _unit(np.cross(along, (0, 0, 1)))
    frames = np.stack([outward, along, np.cross(outward, along)], axis=1)
    rings = centres[:, None] + radius * circle(sides) @ frames
    return loft(np.concatenate([rings, rings[:1]]))


def polygon(corners: ArrayLike) -> Shape:
    """Flat, with every corner in sight of the first."""
    points = _floats(corners)
    fan = np.arange(1, len(points) - 1, dtype=np.int32)
    spokes = points[1:] - points[0]
    normal = _unit(np.cross(spokes[:-1], spokes[1:]).sum(axis=0))
    return _bare(points, np.tile(normal, (len(points), 1)), np.stack([0 * fan, fan, fan + 1], -1))


def prism(outline: ArrayLike, depth: float) -> Shape:
    """An anticlockwise `polygon` of points (x, y), drawn out equally both ways along z."""
    front = np.insert(_floats(outline), 2, depth / 2, axis=1)
    back = front * _floats((1, 1, -1))
    return merge(
        [polygon(front), polygon(np.roll(back[::-1], 1, 0)), loft([back, front]).faceted()]
    )


def box(width: float, height: float, depth: float) -> Shape:
    """Standing on the origin."""
    return replace(_cube(), positions=_cube().positions * _floats((width, height, depth)))


def panel(width: float, height: float) -> Shape:
    """A rectangle that stands on the origin and faces +z."""
    return replace(_square(), positions=_square().positions * _floats((width, height, 1)))


def rounded_box(width: float, height: float, depth: float, radius: float, steps: int) -> Shape:
    """A `box` whose edges each turn in `steps` facets."""
    turn = np.linspace(0, np.pi / 2, steps + 1)
    bearings = np.concatenate([turn + quarter * np.pi / 2 for quarter in range(4)])
    latitudes = np.concatenate([turn - np.pi / 2, turn])[:, None]
    girth = np.cos(latitudes).round(9)
    x, y, z = girth * np.sin(bearings), np.sin(latitudes) + 0 * bearings, girth * np.cos(bearings)
    normals = np.stack([x, y, z], axis=-1)
    octants = np.array([[(1, up, 1), (1, up, -1), (-1, up, -1), (-1, up, 1)] for up in (-1, 1)])
    core = octants.repeat(steps + 1, 0).repeat(steps + 1, 1) * (
        np.array([width, height, depth]) / 2 - radius
    )
    rings = core + radius * normals
    lids = rings[[0, -1]] * (0, 1, 0)
    return loft([lids[0], *rings, lids[1]]).moved(y=height / 2)


def smoothed(points: ArrayLike, passes: int) -> Array:
    """A curve with the same ends, by Chaikin's cutting of corners."""
    curve = np.asarray(points, float)
    for _ in range(passes):
        cuts = np.stack([3 * curve[:-1] + curve[1:], curve[:-1] + 3 * curve[1:]], axis=1) / 4
        curve = np.concatenate([curve[:1], np.concatenate(cuts)[1:-1], curve[-1:]])
    return curve


@cache
def _square() -> Shape:
    return polygon([(-0.5, 0, 0), (0.5, 0, 0), (0.5, 1, 0), (-0.5, 1, 0)])


@cache
def _cube() -> Shape:
    side = _square().moved(y=-0.5, z=0.5)
    cube = merge([side.around(4), side.turned(90, "x"), side.turned(-90, "x")])
    return _bare(cube.positions.round(1), cube.normals.round(), cube.faces).moved(y=0.5)


def _bare(positions: Array, normals: Array, faces: Array) -> Shape:
    return Shape(positions, normals, faces, np.zeros((len(positions), 4), np.float32))


def _coat(paint: Array, colours: Array) -> Array:
    opaque = np.ones((*colours.shape[:-1], 4), np.float32)
    opaque[..., :3] = colours
    return np.where(paint[:, 3:] > 0, paint, opaque)


def _rotations(angles: ArrayLike, axis: str) -> Array:
    """Matrices for rows of coordinates to be multiplied by."""
    radians = np.radians(_floats(angles))
    fixed, first, second = (("xyz".index(axis) + step) % 3 for step in range(3))
    matrices = np.zeros((*radians.shape, 3, 3), np.float32)
    matrices[..., fixed, fixed] = 1
    matrices[..., first, first] = matrices[..., second, second] = np.cos(radians)
    matrices[..., first, second] = np.sin(radians)
    matrices[..., second, first] = -np.sin(radians)
    return matrices


def _unit(vectors: Array) -> Array:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-30))  # an unused vertex has no normal


def _floats(values: ArrayLike) -> Array:
    return np.asarray(values, np.float32)
