"""Reads a kernel as people type and paste it. The text is only ever split into numbers."""

import math
import re

import numpy as np

from engine.device import Array
from engine.errors import UserError

MAX_SIDE = 31
_MAX_CHARACTERS = 1 << 16
_LARGEST = 1e9
_EXAMPLE = "0 -1 0; -1 5 -1; 0 -1 0"

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?f?"
_RATIO = rf"{_NUMBER}(?:/{_NUMBER})?"
_SPELLINGS = {
    r"[\u2212\u2010-\u2014]": "-",
    r"[\u00d7\u00b7]": "*",
    r"(?s)^\s*'(.*)'\s*$": r"\1",
    r"[\ufeff\"]|(?<![\])])'|```[a-z]*": "",  # but not MATLAB's mark of a transpose
    r"(?:#|//|(?<!\d)%).*": "",  # a comment
    r"\r\n?|\\\\|\\n": "\n",  # and the ends of rows in LaTeX, and in a shell's quotes
    r"[^\S\n]+": " ",
    r"^([^/]*\d) /([^/]*)$": r"\1[]/\2",  # one divisor at the end is for all
    r" ?/ ?": "/",
    r"^\s*[a-z_][\w \[\]]*=": "",  # kernel = ...
    r", ?(?:dtype ?= ?[\w.]+|(?:np|numpy)\.\w+)": "",
    r"(?:(?:np|numpy)\.)?(?:array|float32)(?=\()|\\(?:begin|end)\{\w+\}": "",
}
_SHAPE = re.compile(r"(\d{1,4}) ?x ?(\d{1,4}) ?:")
_FACTOR = re.compile(rf"\(?({_RATIO})\)?\s*(?:[*x]|(?=[\[{{]))")
_DIVISOR = re.compile(rf"(?<=[\])}}])/({_NUMBER})$")


def parse(text: str) -> Array:
    """The weights, as [rows, columns]."""
    if len(text) > _MAX_CHARACTERS:
        raise UserError(f"kernel has over {_MAX_CHARACTERS:,} characters")
    text = text.lower()
    for pattern, plain in _SPELLINGS.items():
        text = re.sub(pattern, plain, text)
    text, scale = text.strip("; \n"), 1.0
    if shape := _SHAPE.match(text):
        text = text[shape.end() :]
    if factor := _FACTOR.match(text):
        text, scale = text[factor.end() :], _value(factor[1])
    if divisor := _DIVISOR.search(text):
        text, scale = text[: divisor.start()], scale * _value(f"1/{divisor[1]}")

    if sum(map(text.count, "[({")) != sum(map(text.count, "])}")):
        raise UserError("kernel's brackets do not match; a comment may be hiding some")
    if re.fullmatch(r"(?:-?0,\d+\b[;\s]*)+", text):
        raise _doubt(text.split(";")[0].split()[0])
    rows = _rows(text)
    flat = [weight for row in rows for weight in row]
    if not flat:
        raise UserError(f"kernel needs rows of numbers, such as {_EXAMPLE!r}")
    side = math.isqrt(len(flat))
    if shape:
        width, height = int(shape[1]), int(shape[2])
        if width * height != len(flat):
            raise UserError(f"kernel is said to be {width}x{height}, but has {len(flat)} numbers")
    elif len(rows) == 1 and side**2 == len(flat) and side % 2:
        width = height = side  # as in a flat array
    else:
        width, height = len(rows[0]), len(rows)
        for number, row in enumerate(rows, 1):
            if len(row) != width:
                raise UserError(
                    f"kernel has {width} numbers in row 1, but {len(row)} in row {number}"
                )
    if max(width, height) > MAX_SIDE:
        raise UserError(f"kernel is {width}x{height}, and the limit is {MAX_SIDE} a side")
    weights: Array = scale * np.reshape(flat, (height, width))
    if not abs(weights).max() <= _LARGEST:
        raise UserError(f"kernel's numbers must be within {_LARGEST:g} of 0")
    return weights


def _rows(text: str) -> list[list[float]]:
    """Rows end at brackets, or else at lines and semicolons. In a CSV, semicolons part cells."""
    rows = re.findall(r"[\[({]([^\[\](){}]*)[\])}]", text)
    if len(rows) < 2 or re.sub(r"[\[({][^\[\](){}]*[\])}]|[\[\](){},;\s]", "", text):
        text = re.sub(r"[\[\](){}]", " ", text).strip()
        is_csv = "\n" in text and not re.search(r"[\d.],? [-+.\d]", text)
        rows = re.split("\n" if is_csv else "[;\n]", text)
    return [cells for row in rows if (cells := _cells(row))]


def _cells(row: str) -> list[float]:
    words = [word for part in re.split(r"[\s;&|]+", row) if (word := part.strip(","))]
    if len(words) > 1 and max(word.count(",") for word in words) == 1:
        doubtful = next(word for word in words if "," in word)
        if re.search(r"\d,\d", doubtful) and not re.search(r",\s", row):
            raise _doubt(doubtful)
    return [_value(cell) for word in words for cell in word.split(",")]


def _doubt(word: str) -> UserError:
    return UserError(
        f"kernel has {word[:20]!r}, which could be one number or two; "
        "write decimals with a point, and put a space after each comma"
    )


def _value(word: str) -> float:
    if not re.fullmatch(_RATIO, word):
        raise UserError(f"kernel has {word[:20]!r}, which is not a number; try {_EXAMPLE!r}")
    top, bottom, *_ = *(float(part.rstrip("f")) for part in word.split("/")), 1.0
    if not bottom or not math.isfinite(top / bottom):
        raise UserError(f"kernel has {word[:20]!r}, which is not finite")
    return top / bottom


def canonical(text: str) -> str:
    weights = parse(text)
    spelled = "; ".join(" ".join(f"{weight + 0:.9g}" for weight in row) for row in weights)
    return f"{weights.size}x1: {spelled}" if len(weights) == 1 else spelled
