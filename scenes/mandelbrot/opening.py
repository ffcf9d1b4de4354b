"""Between the demo's parameters and the locations that files and the clipboard hold."""

from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from engine.device import Size
from engine.formats.files import decode
from engine.formats.locations import MOST_BYTES, Location, is_location, read_location, write_kfr
from engine.scene import Start
from scenes.mandelbrot.params import MOST_ITERATIONS, WIDTHS, MandelbrotParams
from scenes.mandelbrot.view import View

_FLATTEST = 16  # of a picture's shapes
_ORIENTATION = ("mirror", "rotation", "stretch", "stretch_angle")


def is_fraktaler_3(path: Path) -> bool:
    """Downloading or copying such a file often breaks up its name's ending."""
    if path.suffix.lower() != ".toml":
        return False
    with path.open("rb") as file:
        return path.stem.lower().endswith(".f3") or is_location(decode(file.read(MOST_BYTES)))


def start_from(data: bytes) -> Start:
    """Its content is the location's height, from which `fitted` gets the width."""
    location = read_location(data)
    warnings = list(location.warnings)
    if location.iterations > MOST_ITERATIONS:
        warnings.append(f"its iterations are lowered to the limit of {MOST_ITERATIONS:,}")
    suggested = {
        "center_re": location.re,
        "center_im": location.im,
        "width": _within_limits(location.height),
        "max_iterations": min(location.iterations, MOST_ITERATIONS),
        **{name: getattr(location, name) for name in _ORIENTATION},
    }
    checked = MandelbrotParams.checked(suggested)
    return Start(content=location.height, suggested=checked, warnings=warnings)


def _within_limits(height: Decimal) -> Decimal:
    """A height a little past the limits of the width may yet belong to a width within them."""
    nearest = min(max(height, WIDTHS[0]), WIDTHS[1])
    return nearest if 1 / _FLATTEST <= height / nearest <= _FLATTEST else height


def fitted(start: Start, params: MandelbrotParams, size: Size) -> tuple[Start, MandelbrotParams]:
    """With the width that gives a picture its location's height, unless the user has set one."""
    height: Decimal | None = start.content
    if not height:
        return start, params
    view = View.of(params, size).with_width(height * size[0] / size[1])
    width = MandelbrotParams.checked({"width": view.width})
    is_untouched = params.width == start.suggested["width"]
    start = replace(start, suggested={**start.suggested, **width})
    return start, params.updated(width) if is_untouched else params


def text_of(view: View, params: MandelbrotParams, limit: int) -> str:
    orientation = {name: getattr(params, name) for name in _ORIENTATION}
    location = Location(view.re, view.im, view.pixel * view.size[1], limit, **orientation)
    return write_kfr(location, is_automatic=not params.max_iterations)
