"""Tables of bodies, as people and spreadsheets write them: a position, velocity and mass a row."""

import csv
import math
import re
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.formats.files import decode

Lines = dict[int, str]  # by their numbers in the file
Columns = dict[str, int]  # the place in a row of each of QUANTITIES that is there

QUANTITIES = "x", "y", "z", "vx", "vy", "vz", "mass"
_NAMES = {"m": "mass", "mass": "mass", "masses": "mass"} | {
    spelling.replace("*", axis): prefix + axis
    for prefix, spellings in (
        ("", "* *0 r* pos* position* *pos *position"),
        ("v", "v* v*0 vel* velocity* *vel *velocity *dot"),
    )
    for spelling in spellings.split()
    for axis in "xyz"
}
_ADVICE = f"name the columns in a first row, as in {','.join(QUANTITIES)}"
_DELIMITERS = "\t", ";", "|", ",", None  # the last is any white space
_PREAMBLE = 200  # lines, among which the header is sought
# A spreadsheet's errors, such as #N/A and #DIV/0!, begin like comments.
_COMMENT = re.compile(r'[\s"]*(?!#N/A|#[A-Z/0]+[!?]|#+[,;])(?:#+|%+|//|sep=|```) *')
_SUMMARY = re.compile(r"\W*(?:(?:grand )?totals?|sum|mean|average)\b", re.IGNORECASE)
_EMPTY = re.compile(r'[\s",;|]*')
_UNIT = re.compile(r" *[(\[][^(\[\])]*[)\]]")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
_COMMA_NOT_OF_THOUSANDS = re.compile(r",(?:(?!\d{3}(?![\deE]))\d|(?<=\b0,)|(?<=\d{4},))")


def parse_bodies(data: bytes, most: int) -> tuple[dict[str, NDArray[Any]], list[str]]:
    """The arrays `position`, `velocity` and `mass`, and notes on whatever was assumed."""
    text = decode(data).replace("\N{MINUS SIGN}", "-").replace("\N{NO-BREAK SPACE}", " ")
    if "\0" in text:
        raise UserError("it is not UTF-8 text")
    lines = text.split("\n")
    rows = {
        number: line.partition(" # ")[0]
        for number, line in enumerate(lines, 1)
        if not (_EMPTY.fullmatch(line) or _COMMENT.match(line))
    }
    delimiter = _delimiter(list(rows.values()))
    header, names = _header(lines, rows, delimiter)
    if header:
        has_units = header + 1 in rows and not _count_numbers(rows[header + 1], delimiter)
        rows = _below(header + has_units, lines[header - 1], rows, delimiter)
        has_units |= bool(_UNIT.search(lines[header - 1]))
    if not rows:
        raise UserError("it has no rows of numbers")
    if len(rows) > most:
        raise UserError(f"it has {len(rows):,} bodies, and the limit is {most:,}")
    if _SUMMARY.match(rows[last := max(rows)]):
        raise UserError(f"line {last}: it looks like a row of totals, not a body; remove it")

    if header:
        columns = _columns(names, header)
        values = _read(rows, delimiter, columns, len(names))
        notes = _notes(names, columns, has_units)
    else:
        values = _read_unnamed(rows, delimiter)
        notes = [f"it has no header, so its columns are taken as {', '.join(QUANTITIES)}"]
    zeros = np.zeros(len(rows))
    mass = values.get("mass", zeros + 1)
    if mass.min() < 0:
        raise UserError(f"line {list(rows)[mass.argmin()]}: the mass is negative")
    position, velocity = (
        np.column_stack([values.get(prefix + axis, zeros) for axis in "xyz"])
        for prefix in ("", "v")
    )
    return {"position": position, "velocity": velocity, "mass": mass}, notes


def _cells(line: str, delimiter: str | None) -> list[str]:
    """Without the empty ones at the end."""
    line = line if delimiter else " ".join(line.split())
    try:
        cells = next(csv.reader([line], delimiter=delimiter or " ", skipinitialspace=True), [])
    except csv.Error:
        raise UserError("it is not a table of text") from None
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _count_numbers(line: str, delimiter: str | None) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in _cells(line, delimiter))


def _delimiter(rows: list[str]) -> str | None:
    some = rows[:: -(len(rows) // 50 + 1)]
    counts = {each: sum(_count_numbers(row, each) for row in some) for each in _DELIMITERS}
    if not any(counts.values()):
        raise UserError("it has no rows of numbers")
    return max(counts, key=counts.__getitem__)


def _meaning(name: str) -> tuple[str, int]:
    """The quantity that a name begins with, and how many words, such as a unit, are left over."""
    words = re.findall(r"[^\W_]+", name.lower())
    for used in range(len(words), 0, -1):
        if quantity := _NAMES.get("".join(words[:used])):
            return quantity, len(words) - used
    return "", 0


def _header(lines: list[str], rows: Lines, delimiter: str | None) -> tuple[int, list[str]]:
    """The number and cells of the line that names x and y, or 0.

    Failing a row, it may be the last such comment above the rows, as NumPy writes one.
    """
    top = range(1, min(len(lines), _PREAMBLE) + 1)
    comments = [number for number in top[::-1] if number < next(iter(rows), 0)]
    for candidates, delimiters in (
        ([number for number in top if number in rows], [delimiter]),
        (comments, [delimiter, ",", None]),
    ):
        for number in candidates:
            line = lines[number - 1]
            comment = _COMMENT.match(line)
            line = _UNIT.sub("", line[comment.end() if comment else 0 :])
            for names in (_cells(line, each) for each in delimiters):
                if {"x", "y"} <= {_meaning(name)[0] for name in names}:
                    return number, names
    return 0, []


def _below(header: int, heading: str, rows: Lines, delimiter: str | None) -> Lines:
    """Without titles, repeats of the header, or notes at the foot."""
    for number, line in rows.items():
        if number < header and _count_numbers(line, delimiter) > 2:
            raise UserError(f"line {number}: it has numbers, but the header is on line {header}")
        if number >= header:
            break
    rows = {number: line for number, line in rows.items() if number > header and line != heading}
    while rows and not _count_numbers(last := next(reversed(rows.values())), delimiter):
        if len(_cells(last, delimiter or ",")) > 1:
            break
        rows.popitem()
    return rows


def _columns(names: list[str], header: int) -> Columns:
    columns = {}
    meanings = list(enumerate(map(_meaning, names)))
    for quantity in QUANTITIES:
        rivals = sorted((extra, place) for place, (meant, extra) in meanings if meant == quantity)
        if len(rivals) > 1 and rivals[0][0] == rivals[1][0]:
            both = " and ".join(repr(names[place]) for _, place in rivals[:2])
            raise UserError(f"line {header}: {both} could both be {quantity}; rename one")
        if rivals:
            columns[quantity] = rivals[0][1]
    if columns.keys() & {"vx", "vy", "vz"}:
        for axis in "xyz":
            if len(missing := {axis, f"v{axis}"} - columns.keys()) == 1:
                raise UserError(f"line {header}: it has no column {missing.pop()}")
    return columns


def _notes(names: list[str], columns: Columns, has_units: bool) -> list[str]:
    unused = [name for place, name in enumerate(names) if name and place not in columns.values()]
    has_units |= any(_meaning(names[place])[1] for place in columns.values())
    notes = {
        "it has no masses, so each is 1": "mass" not in columns,
        "it has no velocities, so the bodies start at rest": "vx" not in columns,
        f"these columns are not used: {', '.join(unused)}": unused and len(columns) < 7,
        "units are not converted, so they must agree with each other and with gravity": has_units,
    }
    return [note for note, applies in notes.items() if applies]


def _read_unnamed(rows: Lines, delimiter: str | None) -> dict[str, NDArray[Any]]:
    first, width = min(rows), len(QUANTITIES)
    if len(_cells(rows[first], delimiter)) != width or not _count_numbers(rows[first], delimiter):
        raise UserError(f"line {first}: no columns are called x and y; {_ADVICE}")
    values = _read(rows, delimiter, {name: place for place, name in enumerate(QUANTITIES)}, width)
    if values["x"].min() > 0 or values["mass"].min() < 0 or not values["mass"].any():
        raise UserError(f"the mass may not be the last column; {_ADVICE}")
    return values


def _read(
    rows: Lines, delimiter: str | None, columns: Columns, width: int
) -> dict[str, NDArray[Any]]:
    # A comma is a decimal mark only if there are no points, and it cannot be grouping thousands.
    text = "\n".join(rows.values())
    numbers = " ".join(re.findall(r'"[^"]*"', text)) if delimiter == "," else text
    has_commas = "." not in text and bool(_COMMA_NOT_OF_THOUSANDS.search(numbers))
    if has_commas and delimiter != ",":
        text = text.replace(",", ".")
    with suppress(ValueError):
        fields = [
            (str(place), "f8" if place in columns.values() else "U1") for place in range(width)
        ]
        table = np.loadtxt(text.split("\n"), fields, None, delimiter, quotechar='"', ndmin=1)
        values = {name: table[str(place)] for name, place in columns.items()}
        if len(table) == len(rows) and np.isfinite(list(values.values())).all():
            return values

    # This is slower, but puts up with untidy rows, or else names the fault.
    tidied = []
    for number, line in rows.items():
        cells = _cells(line, delimiter)
        if len(cells) > width or (not delimiter and len(cells) < width):
            raise UserError(f"line {number}: it has {len(cells)} cells, for {width} columns")
        cells += [""] * width
        tidied.append(
            [_number(cells[at], has_commas, number, name) for name, at in columns.items()]
        )
    return dict(zip(columns, np.array(tidied).T, strict=True))


def _number(cell: str, has_commas: bool, line: int, name: str) -> float:
    with suppress(ValueError):
        if math.isfinite(value := float(cell.replace(",", ".") if has_commas else cell)):
            return value
    found = repr(cell[:40]) if cell else "empty"
    doubt = ", whose comma could group thousands" if "," in cell else ""
    raise UserError(f"line {line}: {name} is {found}{doubt}; write a number such as -1234.5")
