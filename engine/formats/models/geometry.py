"""Checks and cleans meshes, and moves them into place."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.errors import UserError
from engine.formats.models.model import MAX_TRIANGLES, Mesh, Vector

Array = NDArray[Any]

MAX_COORDINATE = 1e30  # leaves a 32-bit float room for sums


def check_triangle_count(count: int) -> None:
    if count > MAX_TRIANGLES:
        raise UserError(f"it has {count:,} triangles or more, and the limit is {MAX_TRIANGLES:,}")


def check_indices(indices: Array, count: int, kind: str = "vertex") -> None:
    if indices.size and not (indices.min() >= 0 and indices.max() < count):
        raise UserError(f"a {kind} index is out of range: there are only {count:,} to choose from")


def check_positions(positions: Array) -> None:
    if not (positions.min() >= -MAX_COORDINATE and positions.max() <= MAX_COORDINATE):
        raise UserError(f"a position is not finite, or is beyond {MAX_COORDINATE:g}")


def vector(values: Array) -> Vector:
    x, y, z = values.tolist()
    return x, y, z


def lengths(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)))


def unit(vectors: Array) -> Array:
    """Each vector at length 1, or zero if it has no direction."""
    return np.nan_to_num(vectors / lengths(vectors)[..., None], posinf=0, neginf=0)


def used_vertices(faces: Array, count: int) -> tuple[Array | slice, Array]:
    """Which of `count` vertices the faces use, and the faces numbered among only those."""
    check_indices(faces, count)
    if faces.size * 8 < count:  # a small part of a large model must not cost as much as the whole
        used, renumbered = np.unique(faces, return_inverse=True)
        return used, renumbered.reshape(-1, 3)
    is_used = np.zeros(count, bool)
    is_used[faces] = True
    if is_used.all():
        return slice(None), faces
    return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[faces]


def cleaned(mesh: Mesh) -> Mesh:
    """The mesh with every value finite, or an error if its shape is lost."""
    positions = np.asarray(mesh.positions, np.float64)
    check_positions(positions)
    normals, tangents, colours = mesh.normals, mesh.tangents, mesh.colours
    if normals is not None:
        normals = np.asarray(normals, np.float32)
        length = lengths(normals)
        if (is_lost := ~((length > 0) & (length < np.inf))).any():
            smooth = vertex_normals(positions, mesh.faces).astype(np.float32)
            normals = np.where(is_lost[:, None], smooth, normals)
    if tangents is not None:
        tangents = np.asarray(tangents, np.float32)
        if not np.isfinite(tangents).all():
            tangents = None
    if colours is not None:
        colours = np.fmin(colours, 1, dtype=np.float32).clip(0)  # NaN becomes 1: no tint
    uvs = tuple(np.where(np.abs(uv) <= MAX_COORDINATE, uv, 0).astype(np.float32) for uv in mesh.uvs)
    faces = mesh.faces.astype(np.int32, copy=False)
    return Mesh(positions, faces, mesh.material, normals, tangents, uvs, colours)


def vertex_normals(positions: Array, faces: Array) -> Array:
    """Face normals weighted by their angle at the vertex (Thürmer and Wüthrich, 1998)."""
    corners = [positions.take(faces[:, corner], axis=0) for corner in range(3)]
    edges = [corners[(corner + 1) % 3] - corners[corner] for corner in range(3)]
    across = np.cross(edges[0], edges[1])
    twice_area, facing = lengths(across), unit(across)
    sums = np.zeros((3, len(positions)))
    for corner in range(3):
        angle = np.arctan2(twice_area, -np.einsum("ij,ij->i", edges[corner], edges[corner - 1]))
        for axis in range(3):
            sums[axis] += np.bincount(faces[:, corner], angle * facing[:, axis], len(positions))
    return unit(sums.T)


def compose(translations: Array, rotations: Array, scales: Array) -> Array:
    """Matrices [N, 4, 4] that scale, then rotate by [N, 3, 3], then translate."""
    matrices = np.zeros((len(translations), 4, 4))
    matrices[:, :3, :3] = rotations * scales[:, None, :]
    matrices[:, :3, 3] = translations
    matrices[:, 3, 3] = 1
    return matrices


def direction_matrices(matrices: Array) -> tuple[Array, Array, Array]:
    """What each matrix does to tangents and to normals, up to length, and whether it mirrors."""
    linear = matrices[:, :3, :3]
    linear = np.nan_to_num(linear / np.abs(linear).max(axis=(1, 2), keepdims=True))
    # Cofactors are the inverse transpose times the determinant, and exist where it does not.
    after, before = linear[:, [1, 2, 0]], linear[:, [2, 0, 1]]
    cofactors = (
        after[..., [1, 2, 0]] * before[..., [2, 0, 1]]
        - after[..., [2, 0, 1]] * before[..., [1, 2, 0]]
    )
    is_mirrored = (linear[:, 0] * cofactors[:, 0]).sum(axis=1) < 0
    return linear, np.where(is_mirrored[:, None, None], -cofactors, cofactors), is_mirrored


def placed(mesh: Mesh, matrices: Array) -> Mesh:
    """One clean mesh, which holds a copy of this one for each of the matrices [N, 4, 4]."""
    copies = len(matrices)
    if copies == 1 and (matrices == np.eye(4)).all():
        return cleaned(mesh)
    for_tangents, for_normals, is_mirrored = direction_matrices(matrices)
    positions = mesh.positions @ matrices[:, :3, :3].mT
    positions += matrices[:, None, :3, 3]
    faces = mesh.faces.astype(np.int32)
    faces = np.where(is_mirrored[:, None, None], faces[:, ::-1], faces)
    faces += np.arange(copies, dtype=np.int32)[:, None, None] * len(mesh.positions)
    normals = tangents = None
    if mesh.normals is not None:
        normals = (mesh.normals @ for_normals.astype(np.float32).mT).reshape(-1, 3)
    if mesh.tangents is not None:
        along = mesh.tangents[:, :3] @ for_tangents.astype(np.float32).mT
        handedness = np.where(is_mirrored[:, None], -mesh.tangents[:, 3], mesh.tangents[:, 3])
        tangents = np.dstack([along, handedness]).reshape(-1, 4)
    return cleaned(
        replace(
            mesh,
            positions=positions.reshape(-1, 3),
            faces=faces.reshape(-1, 3),
            normals=normals,
            tangents=tangents,
            uvs=tuple(np.tile(uv, (copies, 1)) for uv in mesh.uvs),
            colours=None if mesh.colours is None else np.tile(mesh.colours, (copies, 1)),
        )
    )


def rotations_of(degrees: ArrayLike) -> Array:
    """For each [..., 3], the matrix that turns about the fixed x, y and z axes in that order."""
    x, y, z = np.moveaxis(np.radians(degrees), -1, 0)
    (cx, cy, cz), (sx, sy, sz) = np.cos([x, y, z]), np.sin([x, y, z])
    rows = [
        [cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz],
        [cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz],
        [-sy, sx * cy, cx * cy],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))
