"""Packs what meshes have at their vertices, for pathtracer/surfaces.glsl."""

import numpy as np

from engine.device import Array
from engine.formats.models.model import Mesh

VERTEX = np.dtype(
    [
        ("uv", np.float32, 4),
        ("normal", np.uint32),
        ("tangent", np.uint32),
        ("colour", np.float16, 4),
    ]
)
_HAS_NORMALS, _HAS_TANGENTS = 1, 2


def has_attributes(mesh: Mesh) -> bool:
    return mesh.normals is not None or mesh.colours is not None or bool(mesh.uvs)


def fill_vertices(vertices: Array, mesh: Mesh) -> Array | int:
    """Gives each triangle's flags, which say what of this it may use."""
    for uv_set, uvs in enumerate(mesh.uvs):
        vertices["uv"][:, 2 * uv_set :][:, :2] = uvs
    vertices["colour"] = 1 if mesh.colours is None else mesh.colours
    if mesh.normals is None:
        return 0
    vertices["normal"] = _pack_directions(mesh.normals)
    flags: Array | int = _HAS_NORMALS
    if mesh.material.normal_map:
        tangents = _smooth_tangents(mesh) if mesh.tangents is None else mesh.tangents
        vertices["tangent"] = _pack_directions(tangents) & ~np.uint32(1) | (tangents[:, 3] < 0)
        flags |= _HAS_TANGENTS * _is_nonzero_at_corners(mesh, tangents[:, :3])
    return flags * _is_nonzero_at_corners(mesh, mesh.normals)


def _is_nonzero_at_corners(mesh: Mesh, vectors: Array) -> Array | int:
    holds = np.asarray(vectors.any(axis=1))
    return 1 if holds.all() else np.asarray(holds[mesh.faces].all(axis=1))


def _smooth_tangents(mesh: Mesh) -> Array:
    """The mean over a vertex's triangles, weighted by angle as MikkTSpace's are.

    Where a map is mirrored there is no such mean, so it is 0, and those triangles use their own.
    """
    texture, count = mesh.material.normal_map, len(mesh.positions)
    if texture is None or mesh.normals is None or texture.uv_set >= len(mesh.uvs):
        return np.zeros((count, 4))
    uvs = mesh.uvs[texture.uv_set] @ np.array(texture.transform)[:, :2].T
    edges, steps = (
        each[np.roll(mesh.faces, -1, axis=1)] - each[mesh.faces] for each in (mesh.positions, uvs)
    )
    turning = np.sign(steps[:, 0, 0] * steps[:, 1, 1] - steps[:, 0, 1] * steps[:, 1, 0])[:, None]
    right = _unit(turning * (edges[:, 0] * steps[:, 1, 1:] - edges[:, 1] * steps[:, 0, 1:]))
    facing = np.einsum("nc,nkc->nk", np.cross(edges[:, 0], edges[:, 1]), mesh.normals[mesh.faces])
    edges = _unit(edges)
    angles = np.arccos(-(edges * np.roll(edges, 1, axis=1)).sum(axis=2).clip(-1, 1))

    def total(values: Array) -> Array:
        return np.bincount(mesh.faces.ravel(), (angles * values).ravel(), count)

    hands = -turning * np.sign(facing)  # v runs down the picture
    hand = total(hands)
    is_agreed = abs(hand) > 0.999 * total(abs(hands))
    return np.stack([*(total(axis[:, None]) * is_agreed for axis in right.T), hand], axis=1)


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300))


def _pack_directions(vectors: Array) -> Array:
    """Onto the octahedron, whose lower half is unfolded around the upper."""
    x, y, z = vectors.T[:3]
    size = np.maximum(abs(x) + abs(y) + abs(z), 1e-30)
    x, y, fold = x / size, y / size, np.maximum(-z / size, 0)
    low, high = (
        np.rint((each + np.copysign(fold, each) + 1) * 32767).astype(np.uint32) for each in (x, y)
    )
    return np.asarray(low | high << 16)
