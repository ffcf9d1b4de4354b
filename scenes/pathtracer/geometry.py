"""Packs a model's triangles and spheres for shaders/pathtracer/."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.device import Array
from engine.errors import UserError
from engine.formats.models.model import Material, Mesh, Model
from engine.tracing.materials import MaterialTable
from scenes.pathtracer.params import FARTHEST

IS_SPHERE, HAS_CORNERS, HAS_HOLES, HIDES_BACK = (1 << bit for bit in range(24, 28))
FLOOR = Material(colour=(0.5, 0.5, 0.5))

_VERTEX = np.dtype(
    [
        ("uv", np.float32, 4),
        ("normal", np.uint32),
        ("tangent", np.uint32),
        ("colour", np.float16, 4),
    ]
)
_SAMPLED_POINTS = 20_000


@dataclass(frozen=True)
class Extent:
    """Where a model lies, and how it is brought to where float32 is at its best."""

    bounds: Array  # [2, 3]
    points: Array  # a sample of those that shapes use

    @classmethod
    def of(cls, model: Model) -> "Extent":
        clouds = [*map(_used_positions, model.meshes)]
        clouds += [np.add(each.centre, [[-each.radius], [each.radius]]) for each in model.spheres]
        points = np.concatenate([np.empty((0, 3)), *clouds])
        if not len(points):
            return cls(np.zeros((2, 3)), np.zeros((1, 3)))
        bounds = np.array([[column.min(), column.max()] for column in points.T]).T
        if abs(bounds).max() > FARTHEST / 1e4:
            raise UserError(
                f"it reaches past the limit of {FARTHEST / 1e4:g} units from the origin"
            )
        return cls(bounds, points[:: len(points) // _SAMPLED_POINTS + 1].copy())

    @cached_property
    def middle(self) -> Array:
        return np.asarray(self.bounds.mean(axis=0))

    @cached_property
    def radius(self) -> float:
        return math.dist(*self.bounds) / 2 or 1.0

    @cached_property
    def scale(self) -> float:
        """A power of two, which rounds nothing."""
        return 2.0 ** -math.ceil(math.log2(self.radius))

    @cached_property
    def origin(self) -> Array:
        """Amid the detail, even on a vast ground. A round number, often zero, rounds least."""
        median = np.median(self.points, axis=0)
        spread = float(np.median(abs(self.points - median).max(axis=1))) or self.radius
        step = 2.0 ** math.ceil(math.log2(4 * spread))
        return np.asarray(np.round(median / step) * step)

    def to_shader(self, points: Array) -> Array:
        return np.asarray((points - self.origin) * self.scale)


def _used_positions(mesh: Mesh) -> Array:
    is_used = np.zeros(len(mesh.positions), bool)
    is_used[mesh.faces] = True
    return mesh.positions if is_used.all() else mesh.positions[is_used]


class Geometry:
    """Shapes are numbered through the meshes in order, and then the spheres."""

    def __init__(self, model: Model, extent: Extent) -> None:
        self.model = model
        painted: list[Material] = [each.material for each in model.meshes]
        painted += [each.material for each in model.spheres]
        self.materials = MaterialTable([*painted, FLOOR], extent.scale)
        self.triangles = sum(len(mesh.faces) for mesh in model.meshes)
        self.shapes = np.zeros((self.triangles + len(model.spheres), 3, 4), np.float32)
        words = self.shapes.view(np.uint32)[:, :, 3]

        for mesh, numbers in self.meshes():
            points = np.zeros((len(mesh.positions), 4), np.float32)
            with np.errstate(over="ignore"):  # only in a vertex that no face uses
                points[:, :3] = extent.to_shader(mesh.positions)
            self.shapes[numbers] = points.take(mesh.faces, axis=0)
            words[numbers, 0] = self._tag(mesh.material) | (HAS_CORNERS * _has_attributes(mesh))
        for number, sphere in enumerate(model.spheres, self.triangles):
            self.shapes[number, 0, :3] = extent.to_shader(np.array(sphere.centre))
            self.shapes[number, 1, 0] = sphere.radius * extent.scale
            words[number, 0] = self._tag(sphere.material) | IS_SPHERE
        words[:, 1] = np.arange(len(words))

        self.areas = self._areas()
        self.visible = np.flatnonzero(self.areas > 0)  # the others have no normal either
        self.boxes = self._boxes().take(self.visible, axis=0)
        self.vertices, self.corners = self._attributes()

    def meshes(self) -> Iterator[tuple[Mesh, slice]]:
        first = 0
        for mesh in self.model.meshes:
            yield mesh, slice(first, first + len(mesh.faces))
            first += len(mesh.faces)

    def _tag(self, material: Material) -> int:
        flags = HAS_HOLES * (material.alpha_mode != "opaque") | HIDES_BACK * material.hides_back
        return self.materials.numbers[material] | flags

    def _areas(self) -> Array:
        a, b, c = (self.shapes[:, corner, :3] for corner in range(3))
        normals = np.cross(b - a, c - a)
        squares = np.einsum("ij,ij->i", normals, normals)
        areas = np.sqrt(np.where(squares > 1e-36, squares, 0)) / 2  # a GPU flushes less to zero
        areas[self.triangles :] = 4 * np.pi * b[self.triangles :, 0] ** 2
        return np.asarray(areas)

    def _boxes(self) -> Array:
        a, b, c = (self.shapes[:, corner] for corner in range(3))
        boxes = np.empty((len(a), 2, 4), np.float32)
        np.minimum(np.minimum(a, b), c, out=boxes[:, 0])
        np.maximum(np.maximum(a, b), c, out=boxes[:, 1])
        centres, radii = a[self.triangles :], b[self.triangles :, :1]
        boxes[self.triangles :] = np.stack([centres - radii, centres + radii], axis=1)
        boxes[..., 3] = 0
        return boxes

    def _attributes(self) -> tuple[Array, Array]:
        shaded = [(mesh, numbers) for mesh, numbers in self.meshes() if _has_attributes(mesh)]
        vertices = np.zeros(sum(len(mesh.positions) for mesh, _ in shaded), _VERTEX)
        corners = np.zeros((self.triangles if shaded else 0, 4), np.uint32)
        first = 0
        for mesh, numbers in shaded:
            _fill_vertices(vertices[first:][: len(mesh.positions)], mesh)
            corners[numbers, :3] = mesh.faces
            corners[numbers, :3] += first
            if mesh.normals is not None:
                is_given = np.einsum("ij,ij->i", mesh.normals, mesh.normals) > 0
                flags = 1 | 2 * (mesh.tangents is not None)
                corners[numbers, 3] = (
                    flags if is_given.all() else flags * is_given[mesh.faces].all(axis=1)
                )
            first += len(mesh.positions)
        return vertices, corners


def _has_attributes(mesh: Mesh) -> bool:
    return mesh.normals is not None or mesh.colours is not None or bool(mesh.uvs)


def _fill_vertices(vertices: Array, mesh: Mesh) -> None:
    for uv_set, uvs in enumerate(mesh.uvs):
        vertices["uv"][:, 2 * uv_set :][:, :2] = uvs
    vertices["colour"] = 1 if mesh.colours is None else mesh.colours
    if mesh.normals is not None:
        vertices["normal"] = _pack_directions(mesh.normals)
    if mesh.tangents is not None:
        is_mirrored = mesh.tangents[:, 3] < 0
        vertices["tangent"] = _pack_directions(mesh.tangents) & ~np.uint32(1) | is_mirrored


def _pack_directions(vectors: Array) -> Array:
    """Onto the octahedron, whose lower half is unfolded around the upper."""
    x, y, z = vectors.T[:3]
    size = np.maximum(abs(x) + abs(y) + abs(z), 1e-30)
    x, y, fold = x / size, y / size, np.maximum(-z / size, 0)
    low, high = (
        np.rint((each + np.copysign(fold, each) + 1) * 32767).astype(np.uint32) for each in (x, y)
    )
    return np.asarray(low | high << 16)
