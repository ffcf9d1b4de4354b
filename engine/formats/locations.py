"""Places in the Mandelbrot set, as Kalles Fraktaler (.kfr) and Fraktaler 3 (.f3.toml) keep them.

In both, a zoom of 1 shows a height of 4.
"""

import math
import re
import tomllib
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from engine.errors import UserError, unknown
from engine.formats.decimals import quoted, read_decimal
from engine.formats.files import check_size, decode

MOST_BYTES = 4 << 20
_UNZOOMED_HEIGHT = 4
_LARGEST_EXPONENT = 100_000  # of a zoom
_KFR = re.compile(r"^[^\S\n]*Re[^\S\n]*[:=]", re.M | re.I)
_F3 = re.compile(r"""^[ \t]*(\[[ \t]*location|location[ \t]*[.=]|program.*fraktaler-3)""", re.M)
_KFR_ENTRY = re.compile(r"([a-z]\w*)\s*[:=](.*)", re.I)
_MORE_DIGITS = re.compile(r"[\d\s.e+\-\N{MINUS SIGN}]*", re.I)
_F3_LOCATION = "real", "imag", "zoom"
_NOT_MANDELBROT = "it is a place in another fractal than z² + c"
# Each of these changes the formula unless it has the value given.
_KFR_FORMULA = {"FractalType": 0, "Power": 2, "UseHybridFormula": 0, "SeedR": 0, "SeedI": 0}


@dataclass(frozen=True)
class Location:
    """A step in the picture, with y up, is stretched, turned, then mirrored to one in the plane."""

    re: Decimal
    im: Decimal
    height: Decimal
    iterations: int = 0  # if they are left to the program
    mirror: bool = False
    rotation: float = 0.0  # in degrees, as is the angle
    stretch: float = 0.0  # log2 of the factor along the angle
    stretch_angle: float = 0.0
    warnings: tuple[str, ...] = ()


def is_location(text: str) -> bool:
    return bool(_KFR.search(text) or _F3.search(text))


def read_location(data: bytes) -> Location:
    check_size(len(data), MOST_BYTES)
    text = decode(data)
    if _F3.search(text):
        return _read_f3(text)
    if _KFR.search(text):
        return _read_kfr(text)
    raise UserError(
        "it is not a location in UTF-8 text: a .kfr has the lines 'Re:', 'Im:' and 'Zoom:', and a "
        ".f3.toml has 'location.real', 'location.imag' and 'location.zoom'"
    )


def _height(zoom: Decimal, name: str) -> Decimal:
    if zoom <= 0 or abs(zoom.adjusted()) > _LARGEST_EXPONENT:
        raise UserError(f"{name} cannot be {quoted(str(zoom))}")
    return _UNZOOMED_HEIGHT / zoom


def _iterations(number: Decimal, name: str) -> int:
    if not 0 <= number < 2**63 or number != int(number):
        raise UserError(f"{name} must be a whole number, not {quoted(str(number))}")
    return int(number)


def _degrees(angle: float) -> float:
    if not math.isfinite(angle):
        raise UserError("it has an angle that is too large")
    return math.remainder(angle, 360) + 0.0  # and not -0


def _kfr_entries(text: str) -> dict[str, str]:
    """By lower-case key. Forums and mail wrap the centre's long numbers over several lines."""
    entries: dict[str, list[str]] = {}
    key = ""
    for line in filter(None, map(str.strip, text.split("\n"))):
        if entry := _KFR_ENTRY.match(line):
            key = entry[1].lower()
            if key in entries and key in ("re", "im", "zoom"):
                raise UserError(f"it has more than one line '{entry[1]}:'; give one at a time")
            entries[key] = [entry[2]]
        elif key in ("re", "im") and _MORE_DIGITS.fullmatch(line) and re.search(r"\d", line):
            entries[key].append(line)
        elif key in ("re", "im") and line[0].isdigit():
            raise UserError(f"the line {quoted(line)} may or may not be more of {key.title()}")
        else:
            key = ""
    return {key: "".join(lines).strip() for key, lines in entries.items()}


def _read_kfr(text: str) -> Location:
    entries = _kfr_entries(text)

    def number(key: str, default: int | None = None) -> Decimal:
        if key.lower() not in entries and default is None:
            raise UserError(f"it has no line '{key}:'")
        return read_decimal(entries.get(key.lower(), str(default)), key)

    for key, plain in _KFR_FORMULA.items():
        if number(key, plain) != plain:
            raise UserError(f"{_NOT_MANDELBROT} ({key} is not {plain})")
    turn = float(number("RotateAngle", 0))
    old_turn = math.degrees(number("Rotate", 0))  # before version 2.15: radians, the other way
    is_squashed = abs(number("Ratio", 360) - 360) > 1
    return Location(
        number("Re"), number("Im"), _height(number("Zoom"), "Zoom"),
        0 if number("AutoIterations", 0) else _iterations(number("Iterations", 0), "Iterations"),
        mirror=not number("ImagPointsUp", 0),
        rotation=_degrees(old_turn - turn),
        stretch=float(number("StretchAmount", 0)),
        stretch_angle=_degrees(turn - float(number("StretchAngle", 0))),
        warnings=("its old kind of stretch, Ratio, is left out",) * is_squashed,
    )  # fmt: skip


def write_kfr(location: Location, is_automatic: bool) -> str:
    entries = {
        "Re": f"{location.re:f}" if location.re.adjusted() > -100 else location.re,
        "Im": f"{location.im:f}" if location.im.adjusted() > -100 else location.im,
        "Zoom": f"{_UNZOOMED_HEIGHT / location.height:.17E}".replace("E+", "E"),
        "Iterations": location.iterations,
        "AutoIterations": int(is_automatic),
        "ImagPointsUp": int(not location.mirror),
        "RotateAngle": _degrees(-location.rotation),
        "StretchAngle": _degrees(-location.rotation - location.stretch_angle),
        "StretchAmount": location.stretch,
    }
    return "".join(f"{key}: {value}\n" for key, value in entries.items())


def _read_f3(text: str) -> Location:
    try:
        tables = tomllib.loads(text, parse_float=str)  # so that a bare number keeps its digits
    except (ValueError, RecursionError) as error:
        raise UserError(f"it is not valid TOML: {error}") from None

    def table(name: str) -> dict[str, Any]:
        if not isinstance(found := tables.get(name, {}), dict):
            raise UserError(f"{name!r} must be a table")
        return found

    def entry(name: str, default: object) -> Any:
        table_name, key = name.split(".")
        return table(table_name).get(key, default)

    def number(name: str, default: int = 0) -> Decimal:
        return read_decimal(str(entry(name, default)), name)

    def switch(name: str) -> bool:
        if not isinstance(value := entry(name, False), bool):
            raise UserError(f"{name} must be true or false")
        return value

    if strays := table("location").keys() - {*_F3_LOCATION, "period"}:
        raise unknown("key of the location", min(strays), _F3_LOCATION)
    formulas = tables.get("formula", [])
    if not all(map(_is_mandelbrot, formulas if isinstance(formulas, list) else [formulas])):
        raise UserError(f"{_NOT_MANDELBROT} (see its [[formula]])")
    mirror, angle = switch("transform.reflect"), float(number("transform.stretch_angle"))
    return Location(
        number("location.real"), number("location.imag"),
        _height(number("location.zoom", 1), "location.zoom"),
        _iterations(number("bailout.iterations"), "bailout.iterations"),
        mirror=mirror,
        rotation=_degrees(float(number("transform.rotate"))),
        stretch=float(number("transform.stretch_amount")) / 100,
        stretch_angle=_degrees(-angle if mirror else angle),
        warnings=("its exponential map is left out",) * switch("transform.exponential_map"),
    )  # fmt: skip


def _is_mandelbrot(formula: object) -> bool:
    if not isinstance(formula, dict):
        return False
    if opcodes := formula.get("opcodes"):
        return str(opcodes).split() in (["sqr"], ["sqr", "add"])
    is_folded = any(formula.get(key) for key in ("abs_x", "abs_y", "neg_x", "neg_y"))
    return not is_folded and formula.get("power", 2) == 2
