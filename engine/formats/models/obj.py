"""Reads Wavefront OBJ."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from engine.errors import UserError
from engine.formats.files import decode
from engine.formats.models.geometry import Array, check_indices, vertex_normals
from engine.formats.models.materials import CLAY, PAINTED, vertex_colours
from engine.formats.models.model import Model
from engine.formats.models.mtl import read_materials
from engine.formats.models.obj_lines import ABSENT, Statement, Tables, read_tables
from engine.formats.models.polygons import Indexed, build_meshes, triangulate, weld
from engine.formats.models.references import read_file
from engine.progress import report


def read(path: Path) -> Model:
    tables = read_tables(decode(read_file(path)))
    sizes = tables.sizes
    if not len(sizes):
        if len(tables.vertices):
            raise UserError("it has no triangles; points, lines and curves are not drawn")
        raise UserError("it has no triangles, nor even vertices: is it a Wavefront OBJ file?")
    if sizes[-1] < 3:
        raise UserError("its last face has fewer than three corners: is the file cut off?")
    positions = Indexed(np.ascontiguousarray(tables.vertices[:, :3]), tables.corners[:, 0].copy())
    triangles, face = triangulate(positions, sizes)

    groups, _ = _face_labels(tables.statements["s"], len(sizes), _smoothing_group)
    normals = _normals(tables, positions, triangles, groups)
    colours = _colours(tables.vertices[:, 3:], positions)

    model = Model()
    labels, names = _face_labels(tables.statements["usemtl"], len(sizes), str)
    libraries = [statement.value for statement in tables.statements["mtllib"]]
    used = [names[label] for label in np.flatnonzero(np.bincount(labels)) if label]
    found = read_materials(path, libraries, used, model.warnings)
    materials = [found.get(name, PAINTED if colours else CLAY) for name in names]
    uvs = _optional(tables.uvs, tables.corners[:, 1], "UV")
    model.meshes = build_meshes(
        triangles, labels[face], materials, positions, normals, uvs, colours
    )
    return model


def _smoothing_group(value: str) -> str:
    word = value.partition("#")[0].strip().lower()
    return "" if word in ("off", "0") else word


def _face_labels(
    statements: list[Statement], faces: int, name_of: Callable[[str], str]
) -> tuple[Array, list[str]]:
    """A number for the name in force at each face, and the names. Number 0 is for no name."""
    numbers = {"": 0}
    labels = [0, *(numbers.setdefault(name_of(value), len(numbers)) for _, value in statements)]
    spans = np.diff([0, *(first_face for first_face, _ in statements), faces])
    return np.repeat(labels, spans), list(numbers)


def _optional(values: Array, indices: Array, kind: str) -> Indexed | None:
    """Corners that have none get a row of zeros, after the others."""
    is_absent = indices == ABSENT
    if not len(values) or is_absent.all():  # some exporters index a table that they leave out
        return None
    check_indices(indices[~is_absent], len(values), kind)
    padded = np.vstack([values, np.zeros_like(values[:1])])
    return Indexed(padded, np.where(is_absent, len(values), indices))


def _normals(tables: Tables, positions: Indexed, triangles: Array, groups: Array) -> Indexed | None:
    """The file's normals, and made ones for the corners that lack them."""
    given = _optional(tables.normals, tables.corners[:, 2], "normal")
    is_absent = tables.corners[:, 2] == ABSENT
    if not (is_absent.any() if given else groups.any()):
        return given
    report("Smoothing")
    # A flat face is a smoothing group of its own.
    patches = np.where(groups > 0, groups, groups.max() + 1 + np.arange(len(groups)))
    vertices, corners = weld(positions.of_corner, patches.repeat(tables.sizes))
    made = vertex_normals(positions.values[positions.of_corner[corners]], vertices[triangles])
    if not given:
        return Indexed(made, vertices)
    chosen = np.where(is_absent, len(given.values) + vertices, given.of_corner)
    return Indexed(np.vstack([given.values, made]), chosen)


def _colours(stored: Array, positions: Indexed) -> Indexed | None:
    has_colour = np.isfinite(stored).all(axis=1, keepdims=True)  # a lone fourth number is a weight
    if not has_colour.any():
        return None
    top = 255 if stored.max(initial=0, where=has_colour) >= 2 else 1
    return positions._replace(values=vertex_colours(np.where(has_colour, stored / top, 1)))
