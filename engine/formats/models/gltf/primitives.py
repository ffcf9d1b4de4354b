"""Turns a glTF primitive into triangles, in the pose that its morph targets and skin store."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.errors import UserError
from engine.formats.models.geometry import Array, check_indices, direction_matrices, used_vertices
from engine.formats.models.gltf import schema
from engine.formats.models.gltf.compression import decode_draco
from engine.formats.models.gltf.container import Container, normalised
from engine.formats.models.gltf.surfaces import Surface
from engine.formats.models.model import Mesh

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def triangle_count(container: Container, primitive: schema.Primitive) -> int:
    """As the JSON declares it, which is known before anything is decoded."""
    if primitive.mode < _TRIANGLES or "POSITION" not in primitive.attributes:
        return 0
    counted = primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices
    corners = container.count(counted)
    return corners // 3 if primitive.mode == _TRIANGLES else max(corners - 2, 0)


def joint_matrices(container: Container, skin: schema.Skin, world: Array) -> Array:
    joints = np.array(skin.joints, np.int64)
    check_indices(joints, len(world), "node")
    if skin.inverse_bind_matrices is None:
        return np.asarray(world[joints])
    unbind = container.accessor(skin.inverse_bind_matrices, "inverse bind matrices", [16])
    if len(unbind) < len(joints):
        raise UserError("a skin has fewer inverse bind matrices than joints")
    return np.asarray(world[joints] @ unbind[: len(joints)].reshape(-1, 4, 4).mT)


class Vertices:
    """A primitive's faces, and the attributes of only the vertices that they use."""

    def __init__(self, container: Container, primitive: schema.Primitive) -> None:
        self._container, self._primitive = container, primitive
        self._decoded: dict[str, Array] = {}
        if draco := primitive.extensions.draco:
            faces, self._decoded = decode_draco(draco, container.view(draco.buffer_view))
        if "POSITION" in self._decoded:
            self._count = len(self._decoded["POSITION"])
        else:
            self._count = len(container.accessor(primitive.attributes["POSITION"], "POSITION", [3]))
        if not draco:
            faces = _triangles(self._corners(), primitive.mode)
        self._used, self.faces = used_vertices(faces, self._count)

    def mesh(self, surface: Surface, weights: Sequence[float], joints: Array | None) -> Mesh:
        normals = tangents = colours = None
        if self._has("NORMAL"):
            normals = self._morphed("NORMAL", 3, weights)
            if self._has("TANGENT"):  # the specification ignores tangents without normals
                tangents = self._morphed("TANGENT", 4, weights)
        if self._has("COLOR_0"):
            stored = self._attribute("COLOR_0", 3, 4)
            colours = np.ones((len(stored), 4), np.float32)
            colours[:, : stored.shape[1]] = self._morphed("COLOR_0", stored.shape[1], weights)
        positions = self._morphed("POSITION", 3, weights)
        names = [f"TEXCOORD_{uv_set}" for uv_set in surface.uv_sets]
        while names and not self._has(names[-1]):
            names.pop()
        uvs = tuple(
            self._morphed(name, 2, weights) if self._has(name) else np.zeros((len(positions), 2))
            for name in names
        )
        mesh = Mesh(positions, self.faces, surface.material, normals, tangents, uvs, colours)
        return mesh if joints is None else _skinned(mesh, self._blended(joints))

    @property
    def has_skin(self) -> bool:
        return self._has("JOINTS_0") and self._has("WEIGHTS_0")

    def _has(self, name: str) -> bool:
        return name in self._primitive.attributes

    def _corners(self) -> Array:
        if self._primitive.indices is None:
            return np.arange(self._count, dtype=np.int32)
        return _whole(self._container.accessor(self._primitive.indices, "indices", [1]))[:, 0]

    def _attribute(self, name: str, *widths: int) -> Array:
        index = self._primitive.attributes[name]
        if name in self._decoded:
            accessor = schema.pick(self._container.document.accessors, index, "accessor")
            values = normalised(self._decoded[name], accessor)
            if values.shape not in [(self._count, width) for width in widths]:
                raise UserError(f"its Draco data has the wrong shape for {name}")
        else:
            values = self._container.accessor(index, name, widths, self._count)
        return values[self._used]

    def _morphed(self, name: str, width: int, weights: Sequence[float]) -> Array:
        values = self._attribute(name, width)
        if values.dtype.kind != "f":
            values = values.astype(np.float32)
        for weight, target in zip(weights, self._primitive.targets, strict=False):
            if weight and name in target:
                widths = [min(width, 3), width]  # a tangent's handedness does not morph
                change = self._container.accessor(target[name], name, widths, self._count)
                values = values.astype(np.float64)
                values[:, : change.shape[1]] += weight * change[self._used]
        return values

    def _blended(self, joints: Array) -> Array:
        """The matrix of each vertex: the weighted mean of its joints'."""
        total: Array = np.zeros((1, 4, 4))
        total_weight: Array = np.zeros((1, 1, 1))
        group = 0
        while self._has(f"JOINTS_{group}") and self._has(f"WEIGHTS_{group}"):
            weights = self._attribute(f"WEIGHTS_{group}", 4).astype(np.float64)
            chosen = np.where(weights != 0, _whole(self._attribute(f"JOINTS_{group}", 4)), 0)
            check_indices(chosen, len(joints), "joint")
            for joint, weight in zip(chosen.T, weights.T[..., None, None], strict=True):
                total, total_weight = total + weight * joints[joint], total_weight + weight
            group += 1
        return np.where(total_weight != 0, total / total_weight, np.eye(4))


def _whole(indices: Array) -> Array:
    if indices.dtype.kind == "f":
        raise UserError("its indices are not whole numbers")
    return indices


def _triangles(corners: Array, mode: int) -> Array:
    if mode == _TRIANGLES:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    if mode == _FAN:
        return np.column_stack([corners[1:-1], corners[2:], corners[:1].repeat(len(corners) - 2)])
    faces = np.column_stack([corners[:-2], corners[1:-1], corners[2:]])
    faces[1::2] = faces[1::2, [0, 2, 1]]  # every other triangle of a strip runs backwards
    return faces


def _skinned(mesh: Mesh, matrices: Array) -> Mesh:
    for_tangents, for_normals, is_mirrored = direction_matrices(matrices)
    normals, tangents = mesh.normals, mesh.tangents
    if normals is not None:
        normals = _each_times(for_normals, normals)
    if tangents is not None:
        handedness = np.where(is_mirrored, -tangents[:, 3], tangents[:, 3])
        tangents = np.column_stack([_each_times(for_tangents, tangents[:, :3]), handedness])
    return replace(
        mesh,
        positions=_each_times(matrices[:, :3, :3], mesh.positions) + matrices[:, :3, 3],
        faces=np.where(is_mirrored[mesh.faces[:, :1]], mesh.faces[:, ::-1], mesh.faces),
        normals=normals,
        tangents=tangents,
    )


def _each_times(matrices: Array, vectors: Array) -> Array:
    return np.asarray(np.einsum("vij,vj->vi", matrices, vectors))
