"""Turns the lines of a Wavefront OBJ file into tables, a few megabytes at a time."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.errors import UserError
from engine.formats.models.geometry import Array, check_triangle_count
from engine.formats.models.number_text import (
    NEWLINE,
    SPACE,
    columns,
    parse_numbers,
    places_of,
    word_starts,
    words_per_line,
)
from engine.progress import report

ABSENT = np.iinfo(np.int64).min  # the index of a UV or normal that a corner lacks

_CHUNK_CHARACTERS = 1 << 21
_COMMENT = re.compile(rb"#.*")
_INDENT = re.compile(rb"\n +")
_CONTINUATION = re.compile(r"\\[ \t]*\n")
_COMMENT_LINE = re.compile(r"^[ \t]*#.*", re.MULTILINE)


class Statement(NamedTuple):
    first_face: int  # that it applies to
    value: str


@dataclass
class Tables:
    vertices: Array  # [V, 6]: a position, then a colour or NaN
    uvs: Array
    normals: Array
    corners: Array  # [C, 3]: vertex, UV and normal, counted from 0
    sizes: Array  # the corners of each face
    statements: dict[str, list[Statement]]  # for usemtl, mtllib and s


def joined_lines(text: str) -> str:
    if _CONTINUATION.search(text):  # a comment may end with a Windows folder, and not go on
        text = _CONTINUATION.sub(" ", _COMMENT_LINE.sub("", text))
    return text.replace("\t", " ")


def read_tables(text: str) -> Tables:
    text = joined_lines(text)
    parts: list[tuple[Array, ...]] = []
    statements: dict[str, list[Statement]] = defaultdict(list)
    seen = dict.fromkeys(("v", "vt", "vn", "f"), 0)
    start = triangles = 0
    while start <= len(text):
        report("Reading faces", start / max(len(text), 1))
        end = text.find("\n", start + _CHUNK_CHARACTERS)
        end = len(text) if end < 0 else end
        lines = _Lines(text[start:end])
        start = end + 1

        found = {keyword: lines.starting(keyword) for keyword in seen}
        for keyword in ("usemtl", "mtllib", "s"):
            rows = lines.starting(keyword)
            faces = seen["f"] + np.searchsorted(found["f"], rows)
            statements[keyword] += map(Statement, faces.tolist(), lines.values(rows, keyword))
        corners, sizes = _corners(lines.numeric(found["f"], "f"))
        for indices, keyword in zip(corners.T, ("v", "vt", "vn"), strict=True):
            before = seen[keyword] + np.searchsorted(found[keyword], found["f"])
            _count_from_zero(indices, before, sizes, is_optional=keyword != "v")
        parts.append(
            (
                _rows(lines.numeric(found["v"], "v"), 6, np.nan, at_least=3),
                _rows(lines.numeric(found["vt"], "vt"), 2, 0.0),
                _rows(lines.numeric(found["vn"], "vn"), 3, np.nan),
                corners,
                sizes,
            )
        )
        seen = {keyword: count + len(found[keyword]) for keyword, count in seen.items()}
        triangles += int(np.maximum(sizes - 2, 0).sum())
        check_triangle_count(triangles)
    vertices, uvs, normals, corners, sizes = map(np.concatenate, zip(*parts, strict=True))
    return Tables(vertices, uvs, normals, corners, sizes, statements)


class _Lines:
    def __init__(self, text: str) -> None:
        self._text = _INDENT.sub(b"\n", f"\n{text}\n".encode())
        self._bytes = np.frombuffer(self._text, np.uint8)
        breaks = places_of(NEWLINE, self._text)
        self._starts, self._lengths = breaks[:-1] + 1, np.diff(breaks)
        self._initials = self._bytes[self._starts]

    def starting(self, keyword: str) -> Array:
        """The numbers of the lines whose first word is `keyword`."""
        rows = np.flatnonzero(self._initials == ord(keyword[0]))
        for offset, letter in enumerate(keyword[1:], 1):
            rows = rows[self._bytes[self._starts[rows] + offset] == ord(letter)]
        return np.asarray(rows[self._bytes[self._starts[rows] + len(keyword)] <= SPACE])

    def values(self, rows: Array, keyword: str) -> list[str]:
        spans = zip(self._starts[rows].tolist(), self._lengths[rows].tolist(), strict=True)
        return [self._text[at + len(keyword) : at + size].decode().strip() for at, size in spans]

    def numeric(self, rows: Array, keyword: str) -> bytes:
        """Those lines, without their keywords and comments."""
        if not len(rows):
            return b""
        is_chosen = np.zeros(len(self._starts), bool)
        is_chosen[rows] = True
        is_kept = is_chosen.repeat(self._lengths)
        for offset in range(len(keyword)):
            is_kept[self._starts[rows] - 1 + offset] = False
        text = self._bytes[1:][is_kept].tobytes()
        return _COMMENT.sub(b"", text) if b"#" in text else text


def _rows(text: bytes, width: int, filler: float, at_least: int = 0) -> Array:
    values, sizes = parse_numbers(text), words_per_line(text, word_starts(text))
    if (sizes < at_least).any():
        raise UserError("a vertex has fewer than three coordinates: is the file cut off?")
    return columns(values, sizes, width, filler)


def _corners(text: bytes) -> tuple[Array, Array]:
    """Each corner's three indices as written, with 0 for none, and each face's corner count."""
    if b"/" in text:
        text = text.replace(b"//", b"/0/").replace(b"/ ", b" ").replace(b"/\n", b"\n")
    starts = word_starts(text)
    slashes_before = np.searchsorted(places_of(ord("/"), text), starts)
    fields = np.diff(slashes_before, append=text.count(b"/")) + 1
    values = parse_numbers(text.replace(b"/", b" "), int)
    if len(values) != fields.sum():
        raise UserError("a face has a corner with no vertex")
    return columns(values, fields, 3, 0), words_per_line(text, starts)


def _count_from_zero(indices: Array, before: Array, sizes: Array, is_optional: bool) -> None:
    """OBJ counts from 1, or backwards from the last of those that came before the face."""
    is_zero, is_relative = indices == 0, indices < 0
    if is_relative.any():
        indices[is_relative] += before.repeat(sizes)[is_relative] + 1
    indices -= 1
    if is_optional:
        indices[is_zero] = ABSENT
