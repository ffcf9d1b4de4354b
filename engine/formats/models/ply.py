"""Reads PLY meshes, with their normals, colours and textures."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.errors import UserError
from engine.formats.models.geometry import Array, check_indices
from engine.formats.models.materials import (
    CLAY,
    PAINTED,
    decode_pictures,
    picture_file,
    vertex_colours,
)
from engine.formats.models.model import Model, Texture
from engine.formats.models.ply_elements import Column, read_elements
from engine.formats.models.polygons import Indexed, build_meshes, triangulate
from engine.formats.models.references import read_file

Table = dict[str, Column]

_UV_NAMES = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")
_COLOUR_NAMES = ("red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")


def read(path: Path) -> Model:
    tables, comments = read_elements(read_file(path))
    vertex, face = tables.get("vertex", {}), tables.get("face", {})
    outlines = face.get("vertex_indices") or face.get("vertex_index")
    if not outlines or outlines.sizes is None:
        raise UserError("it has no triangles; a cloud of points is not drawn")
    if (points := _stacked(vertex, "x y z")) is None:
        raise UserError("it has no vertices with x, y and z")
    check_indices(outlines.values, len(points))
    sizes, corners = outlines.sizes, outlines.values.astype(np.int64)
    positions = Indexed(points, corners)
    triangles, polygon = triangulate(positions, sizes)

    def by_vertex(values: Array | None) -> Indexed | None:
        return None if values is None else Indexed(values, corners)

    normals = by_vertex(_stacked(vertex, "nx ny nz"))
    uvs = _corner_uvs(face, sizes) or by_vertex(_stacked(vertex, *_UV_NAMES))
    colours = by_vertex(_colours(vertex))
    if not colours and (face_colours := _colours(face)) is not None:
        colours = Indexed(face_colours, np.arange(len(sizes)).repeat(sizes))

    model = Model()
    files = [line[12:].strip() for line in comments if line.lower().startswith("texturefile")]
    pictures = {index: picture_file(path.parent, name) for index, name in enumerate(files) if uvs}
    decoded = decode_pictures(pictures, model.warnings)
    if decoded:
        colours = None  # scanners store them as a coarse copy of the texture
    materials = [
        replace(PAINTED, colour_map=Texture(decoded[index].as_colour))
        if index in decoded
        else (PAINTED if colours else CLAY)
        for index in range(len(files) + 1)
    ]
    labels = np.zeros(len(triangles), np.int64)
    if (chosen := _stacked(face, "texnumber")) is not None:
        labels = chosen[polygon, 0].astype(np.int64)
        labels[(labels < 0) | (labels >= len(files))] = len(files)
    model.meshes = build_meshes(triangles, labels, materials, positions, normals, uvs, colours)
    return model


def _named(table: Table, *spellings: str) -> list[Column]:
    for names in map(str.split, spellings):
        if all(name in table and table[name].sizes is None for name in names):
            return [table[name] for name in names]
    return []


def _stacked(table: Table, *spellings: str) -> Array | None:
    columns = _named(table, *spellings)
    return np.column_stack([column.values for column in columns]) if columns else None


def _corner_uvs(face: Table, sizes: Array) -> Indexed | None:
    column = face.get("texcoord")
    if not column or column.sizes is None or (column.sizes != 2 * sizes).any():
        return None
    return Indexed(column.values.reshape(-1, 2), np.arange(sizes.sum()))


def _colours(table: Table) -> Array | None:
    if not (columns := _named(table, *_COLOUR_NAMES)):
        return None
    stored, declared = np.column_stack([column.values for column in columns]), columns[0].declared
    if declared.kind == "f":
        top = 255 if (stored >= 2).any() else 1
    else:
        top = 65535 if declared == np.uint16 else 255
    return vertex_colours(stored / top)
