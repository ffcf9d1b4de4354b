"""Reads STL, as text or binary, with the face colours of VisCAM and of Materialise Magics."""

import re
from pathlib import Path

import numpy as np

from engine.errors import UserError
from engine.formats.files import decode
from engine.formats.models.geometry import Array, check_triangle_count, cleaned
from engine.formats.models.materials import CLAY, PAINTED, vertex_colours
from engine.formats.models.model import Mesh, Model
from engine.formats.models.number_text import parse_numbers
from engine.formats.models.references import read_file
from engine.formats.pictures import linear_to_srgb

_TITLE_BYTES, _HEADER_BYTES = 80, 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("colour", "<u2")])
_VERTEX = re.compile(r"\n[ \t]*vertex[ \t](.*)")


def read(path: Path) -> Model:
    data = read_file(path)
    count = int.from_bytes(data[_TITLE_BYTES:_HEADER_BYTES], "little")
    size = _HEADER_BYTES + count * _FACET.itemsize
    colours = None
    # A binary file may start with "solid" too, but only it has a zero byte in its count.
    if len(data) != size and b"\0" not in data[: _HEADER_BYTES + _FACET.itemsize]:
        positions = _from_text(decode(data).lower())
    elif len(data) < size:
        raise UserError(f"it is cut off, or is not STL: it has {len(data):,} bytes of {size:,}")
    else:
        facets = np.frombuffer(data, _FACET, count, _HEADER_BYTES)
        positions = facets["corners"].reshape(-1, 3)
        colours = _colours(data[:_TITLE_BYTES], facets["colour"])
    check_triangle_count(len(positions) // 3)
    faces = np.arange(len(positions), dtype=np.int32).reshape(-1, 3)
    mesh = Mesh(positions, faces, CLAY if colours is None else PAINTED, colours=colours)
    return Model(meshes=[cleaned(mesh)] if len(faces) else [], up_axis="z")


def _from_text(text: str) -> Array:
    if not text.lstrip().startswith("solid"):
        raise UserError("it is not an STL file")
    corners = _VERTEX.findall(text)
    values = parse_numbers(" ".join(corners).encode())
    if text.rfind("endsolid") < max(text.rfind("endfacet"), 0):
        raise UserError("it is cut off: it has no final 'endsolid'")
    if len(values) != 3 * len(corners) or len(corners) != 3 * text.count("endloop"):
        raise UserError("a facet does not have three vertices of three coordinates")
    return values.reshape(-1, 3)


def _colours(title: bytes, packed: Array) -> Array | None:
    """Five bits a channel. The two programs differ in their order, and in the top bit's sense."""
    _, is_magics, rest = title.partition(b"COLOR=")
    is_flagged = packed >= 0x8000
    if is_magics and len(rest) >= 3:
        shifts, has_own, otherwise = (0, 5, 10), ~is_flagged, np.array(list(rest[:3])) / 255
        if not packed.any():  # the field was left unused, and does not mean black
            has_own = is_flagged
    elif is_flagged.any():
        shifts, has_own, otherwise = (10, 5, 0), is_flagged, linear_to_srgb(np.array(CLAY.colour))
    else:
        return None
    own = (packed[:, None] >> np.array(shifts) & 31) / 31
    return vertex_colours(np.where(has_own[:, None], own, otherwise)).repeat(3, axis=0)
