"""Packs a model's triangles and spheres for shaders/pathtracer/."""

from collections.abc import Iterator

import numpy as np

from engine.device import Array
from engine.formats.models.model import Material, Mesh, Model
from engine.tracing.materials import MaterialTable
from scenes.pathtracer.attributes import VERTEX, fill_vertices, has_attributes
from scenes.pathtracer.extent import Extent

IS_SPHERE, HAS_CORNERS, HAS_HOLES, HIDES_BACK = (1 << bit for bit in range(24, 28))
FLOOR = Material(colour=(0.5, 0.5, 0.5))

_NOT_DENORMAL = 1 << 30
_SLIVER = 32  # times as long as it is wide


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
            words[numbers, 0] = self._tag(mesh.material) | (HAS_CORNERS * has_attributes(mesh))
        for number, sphere in enumerate(model.spheres, self.triangles):
            self.shapes[number, 0, :3] = extent.to_shader(np.array(sphere.centre))
            self.shapes[number, 1, 0] = sphere.radius * extent.scale
            words[number, 0] = self._tag(sphere.material) | IS_SPHERE
        words[:, 1] = np.arange(len(words))
        words[:, :2] |= _NOT_DENORMAL

        self.has_normals = any(mesh.normals is not None for mesh in model.meshes)
        self.vertices, self.corners = self._attributes()
        self._lead_slivers_by_their_blunt_ends()
        self.areas = self._areas()
        self.visible = np.flatnonzero(self.areas > 0)  # the others have no normal either
        self.boxes = self._boxes().take(self.visible, axis=0)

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
        shaded = [(mesh, numbers) for mesh, numbers in self.meshes() if has_attributes(mesh)]
        vertices = np.zeros(sum(len(mesh.positions) for mesh, _ in shaded), VERTEX)
        corners = np.zeros((self.triangles if shaded else 0, 4), np.uint32)
        first = 0
        for mesh, numbers in shaded:
            corners[numbers, :3] = mesh.faces
            corners[numbers, :3] += first
            corners[numbers, 3] = fill_vertices(vertices[first:][: len(mesh.positions)], mesh)
            first += len(mesh.positions)
        return vertices, corners

    def _lead_slivers_by_their_blunt_ends(self) -> None:
        """A normal comes from the first corner's edges, and two long ones would round it away."""
        a, b, c = (self.shapes[: self.triangles, corner, :3] for corner in range(3))
        far_edge, own_edge = (np.einsum("ij,ij->i", edge, edge) for edge in (c - b, b - a))
        slivers = np.flatnonzero(far_edge * _SLIVER**2 < own_edge)
        self.shapes[slivers, :, :3] = np.roll(self.shapes[slivers, :, :3], -1, axis=1)
        if len(self.corners):
            self.corners[slivers, :3] = np.roll(self.corners[slivers, :3], -1, axis=1)
