"""Turns a PLY file's elements into columns of numbers."""

import re
import struct
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from engine.errors import UserError
from engine.formats.files import decode
from engine.formats.models.geometry import Array
from engine.formats.models.number_text import parse_numbers, ranks
from engine.progress import report

_TYPE_NAMES = {
    "b": ("char", "int8"),
    "B": ("uchar", "uint8"),
    "h": ("short", "int16"),
    "H": ("ushort", "uint16"),
    "i": ("int", "int32"),
    "I": ("uint", "uint32"),
    "f": ("float", "float32"),
    "d": ("double", "float64"),
}
_CODES = {name: code for code, names in _TYPE_NAMES.items() for name in names}
_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_END_OF_HEADER = re.compile(rb"(?<=[\r\n])[ \t]*end_header[ \t]*(\r\n|\n|\r|\Z)")
_CUT_OFF = "it is cut off: it holds less than its header declares"
_ROWS_PER_REPORT = 1 << 16


class Column(NamedTuple):
    values: Array  # a list property's lists are laid end to end
    sizes: Array | None  # of those lists
    declared: np.dtype[Any]


class _Property(NamedTuple):
    name: str
    declared: np.dtype[Any]
    item: struct.Struct
    length: struct.Struct | None  # for a list


@dataclass
class _Element:
    name: str
    count: int
    properties: list[_Property] = field(default_factory=list)


def read_elements(data: bytes) -> tuple[dict[str, dict[str, Column]], list[str]]:
    """The columns of each element up to the vertices and faces, and the header's comments."""
    if not decode(data[:64]).lstrip().lower().startswith("ply"):
        raise UserError("it is not a PLY file")
    if not (end := _END_OF_HEADER.search(data)):
        raise UserError("it is cut off: it has no 'end_header'")
    elements, comments, is_text = _parse_header(decode(data[: end.start()]))
    offset = end.end()
    if is_text:  # as doubles, text is laid out just as a binary file is
        data, offset = parse_numbers(data[offset:]).tobytes(), 0
    tables: dict[str, dict[str, Column]] = {}
    for element in elements:
        if not tables.keys() >= {"vertex", "face"}:
            tables[element.name], offset = _read_element(element, data, offset)
    return tables, comments


def _parse_header(header: str) -> tuple[list[_Element], list[str], bool]:
    elements: list[_Element] = []
    comments, encoding = [], None

    def layout(name: str) -> struct.Struct:
        code = _CODES[name]
        return struct.Struct(_BYTE_ORDERS[encoding or ""] + ("d" if encoding == "ascii" else code))

    for line in header.split("\n"):
        try:
            match line.lower().split():
                case ["format", name, *_]:
                    encoding = name
                case ["comment", _, *_]:
                    comments.append(line.split(maxsplit=1)[1].strip())
                case ["element", name, count] if int(count) >= 0:
                    elements.append(_Element(name, int(count)))
                case ["property", "list", length, item, name]:
                    added = _Property(name, np.dtype(_CODES[item]), layout(item), layout(length))
                    elements[-1].properties.append(added)
                case ["property", item, name]:
                    added = _Property(name, np.dtype(_CODES[item]), layout(item), None)
                    elements[-1].properties.append(added)
                case ["element" | "property", *_]:
                    raise ValueError
        except (LookupError, ValueError):
            raise UserError(f"its header goes wrong at or before {line.strip()[:60]!r}") from None
    return elements, comments, encoding == "ascii"


def _read_element(element: _Element, data: bytes, start: int) -> tuple[dict[str, Column], int]:
    properties, count = element.properties, element.count
    if not count or not properties:
        return {}, start
    if count * sum((part.length or part.item).size for part in properties) > len(data) - start:
        raise UserError(_CUT_OFF)
    # Most files' rows are all the size of the first, and so need no walking through.
    size = _row_bounds(properties, data, start, 1)[1] - start
    if start + count * size <= len(data):
        rows = start + size * np.arange(count + 1)
        if (columns := _columns(properties, data, rows)) is not None:
            return columns, int(rows[-1])
    rows = np.array(_row_bounds(properties, data, start, count))
    return _columns(properties, data, rows) or {}, int(rows[-1])


def _row_bounds(properties: list[_Property], data: bytes, offset: int, count: int) -> list[int]:
    bounds = [offset]
    try:
        for row in range(count):
            if row % _ROWS_PER_REPORT == 0:
                report("Reading faces", row / count)
            for _, _, item, length in properties:
                if length:
                    (size,) = length.unpack_from(data, offset)
                    if size < 0 or size != int(size):
                        raise ValueError
                    offset += length.size + int(size) * item.size
                else:
                    offset += item.size
            bounds.append(offset)
    except struct.error:
        raise UserError(_CUT_OFF) from None
    except (ValueError, OverflowError):
        raise UserError("a list's length is damaged") from None
    if offset > len(data):
        raise UserError(_CUT_OFF)
    return bounds


def _columns(properties: list[_Property], data: bytes, rows: Array) -> dict[str, Column] | None:
    """None if the rows do not lie between the bounds given."""
    columns, offsets, ends = {}, rows[:-1], rows[1:]
    for name, declared, item, length in properties:
        if (offsets + (length or item).size > ends).any():
            return None
        if length:
            stored, offsets = _gather(data, length, offsets), offsets + length.size
            if not ((stored >= 0) & (stored <= (ends - offsets) // item.size)).all():
                return None
            sizes = stored.astype(np.int64)
            places = offsets.repeat(sizes) + ranks(sizes) * item.size
            columns[name] = Column(_gather(data, item, places), sizes, declared)
            offsets = offsets + sizes * item.size
        else:
            columns[name] = Column(_gather(data, item, offsets), None, declared)
            offsets = offsets + item.size
    return columns if (offsets == ends).all() else None


def _gather(data: bytes, item: struct.Struct, offsets: Array) -> Array:
    at_every_byte: Array = np.ndarray(len(data) - item.size + 1, item.format, data, strides=(1,))
    return np.asarray(at_every_byte[offsets], item.format[1:])
