"""Makes meshes from polygons, whose corners may each index their attributes apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.formats.models.geometry import (
    Array,
    check_indices,
    check_positions,
    check_triangle_count,
    cleaned,
    used_vertices,
)
from engine.formats.models.model import Material, Mesh
from engine.formats.models.number_text import firsts, ranks
from engine.progress import report


class Indexed(NamedTuple):
    values: Array
    of_corner: Array  # which of them each corner has


def triangulate(positions: Indexed, sizes: Array) -> tuple[Array, Array]:
    """Triangles as three corner numbers, `size - 2` to a polygon, and the polygon of each."""
    check_indices(positions.of_corner, len(positions.values))
    counts = np.maximum(sizes - 2, 0)
    check_triangle_count(int(counts.sum()))
    if (sizes == 3).all():
        return np.arange(3 * len(sizes)).reshape(-1, 3), np.arange(len(sizes))
    polygon = np.arange(len(sizes)).repeat(counts)
    first_corner, first_triangle = firsts(sizes), firsts(counts)
    hub = first_corner[polygon]
    second = hub + ranks(counts) + 1
    triangles = np.column_stack([hub, second, second + 1])
    if not len(triangles):
        return triangles, polygon

    # A fan covers its polygon exactly, unless one of its triangles faces the other way.
    points = positions.values.take(positions.of_corner, axis=0).astype(np.float64, copy=False)
    check_positions(points)
    a, b, c = (points.take(corner, axis=0) for corner in triangles.T)
    across = np.cross(b - a, c - a)
    normals = np.column_stack([np.bincount(polygon, part, len(sizes)) for part in across.T])
    folded = np.unique(polygon[np.einsum("ij,ij->i", across, normals[polygon]) < 0])

    quads = folded[sizes[folded] == 4]  # these need only the other diagonal
    triangles[first_triangle[quads]] = first_corner[quads, None] + (1, 2, 3)
    triangles[first_triangle[quads] + 1] = first_corner[quads, None] + (1, 3, 0)
    concave = folded[sizes[folded] > 4]
    for done, index in enumerate(concave):
        report("Splitting polygons", done / len(concave))
        start, row = first_corner[index], first_triangle[index]
        ears = _clip_ears(points[start : start + sizes[index]], normals[index])
        triangles[row : row + counts[index]] = start + ears
    return triangles, polygon


def _clip_ears(outline: Array, normal: Array) -> Array:
    import mapbox_earcut

    axis = int(np.abs(normal).argmax())
    flat = np.ascontiguousarray((outline - outline[0])[:, [(axis + 1) % 3, (axis + 2) % 3]])
    found = mapbox_earcut.triangulate_float64(flat, np.array([len(flat)], np.uint32))
    found = found.reshape(-1, 3)[: len(flat) - 2]
    u, v = flat[found[:, 1]] - flat[found[:, 0]], flat[found[:, 2]] - flat[found[:, 0]]
    is_backwards = (u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]).sum() * normal[axis] < 0
    ears = np.zeros((len(flat) - 2, 3), np.int64)  # corners in a line leave some with no area
    ears[: len(found)] = found[:, ::-1] if is_backwards else found
    return ears


def weld(first: Array, *others: Array) -> tuple[Array, Array]:
    """A vertex for each corner, shared where all the indices agree, and a corner of each vertex."""
    vertices, count = first.astype(np.int64), int(first.max()) + 1
    for other in others:
        # Sorting is slow, and is needed only along seams.
        usual = np.zeros(count, np.int64)
        usual[vertices] = other
        on_seam = np.flatnonzero(usual[vertices] != other)
        pairs = vertices[on_seam] * (int(other.max()) + 1) + other[on_seam]
        added, which = np.unique(pairs, return_inverse=True)
        vertices[on_seam] = count + which
        count += len(added)
    corners = np.zeros(count, np.int64)
    corners[vertices] = np.arange(len(vertices))
    return vertices, corners


def build_meshes(
    triangles: Array,
    labels: Array,
    materials: Sequence[Material],
    positions: Indexed,
    normals: Indexed | None = None,
    uvs: Indexed | None = None,
    colours: Indexed | None = None,
) -> list[Mesh]:
    """A mesh for each of the materials that the triangles' labels choose."""
    if not len(triangles):
        return []
    report("Joining vertices")
    seams = [
        part.of_corner
        for part in (normals, uvs, colours)
        if part and part.of_corner is not positions.of_corner
    ]
    vertices, corners = weld(positions.of_corner, *seams)

    def mesh_of(rows: Array) -> Mesh:
        used, faces = used_vertices(vertices[triangles.take(rows, axis=0)], len(corners))

        def gather(part: Indexed) -> Array:
            return part.values.take(part.of_corner[corners[used]], axis=0)

        return Mesh(
            gather(positions),
            faces,
            materials[labels[rows[0]]],
            normals=gather(normals) if normals else None,
            uvs=(gather(uvs) * (1, -1) + (0, 1),) if uvs else (),  # these formats' v runs up
            colours=gather(colours) if colours else None,
        )

    order = np.argsort(labels, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return [cleaned(mesh_of(rows)) for rows in groups]
