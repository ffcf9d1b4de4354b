"""The Mandelbrot set's parameters."""

from collections.abc import Callable
from decimal import Decimal

from engine.errors import UserError
from engine.formats.decimals import quoted, read_decimal
from engine.params import Cost, SceneParams, Value, param

FARTHEST = Decimal(1000)  # of the centre from 0, along each axis
WIDTHS = Decimal("1e-10000"), Decimal(1000)
MOST_ITERATIONS = 1_000_000_000


def _decimal(name: str, low: Decimal, high: Decimal) -> Callable[[str], str]:
    def canonical(text: str) -> str:
        number = read_decimal(text, name)
        if not low <= number <= high:
            raise UserError(f"{name} must be from {low:g} to {high:g}, not {quoted(text)}")
        return f"{number:g}"

    return canonical


class MandelbrotParams(SceneParams):
    center_re: str = param(
        "-0.5", "The real part of the picture's centre, with any number of digits",
        group="Location", cost=Cost.CLEAR, automatic=True,
        canonical=_decimal("center_re", -FARTHEST, FARTHEST),
    )  # fmt: skip
    center_im: str = param(
        "0", "The imaginary part of the picture's centre",
        group="Location", cost=Cost.CLEAR, automatic=True,
        canonical=_decimal("center_im", -FARTHEST, FARTHEST),
    )  # fmt: skip
    width: str = param(
        "3", "From the picture's left edge to its right, such as 1e-300",
        group="Location", cost=Cost.CLEAR, automatic=True, canonical=_decimal("width", *WIDTHS),
    )  # fmt: skip
    max_iterations: int = param(
        0, "A point that has not escaped by then counts as inside. At 0, it follows the depth",
        group="Location", limits=(0, MOST_ITERATIONS), logarithmic=True, cost=Cost.CLEAR,
        automatic=True,
    )  # fmt: skip

    palette: str = param(
        "classic", "The colours, each channel a cosine of the smooth iteration count",
        group="Colour", choices=("classic", "ember", "lagoon", "orchid", "spectrum", "paper"),
    )  # fmt: skip
    density: float = param(
        1.0, "How fast the colours go round as the count grows",
        group="Colour", limits=(0.001, 100), logarithmic=True,
    )  # fmt: skip
    phase: float = param(0.0, "Where in their cycle they start", group="Colour", limits=(0, 1))
    halo: float = param(
        0.3, "How far round they also go with nearness to the set", group="Colour", limits=(0, 2)
    )
    outline: float = param(
        0.7, "How dark the set's finest threads are drawn, by the estimated distance to them",
        group="Colour", limits=(0, 1),
    )  # fmt: skip
    relief: float = param(
        0.5, "How strongly the slopes around the set are lit", group="Colour", limits=(0, 1)
    )
    light_angle: float = param(
        135.0, "Where that light comes from, anticlockwise from the right",
        group="Colour", limits=(0, 360), unit="°",
    )  # fmt: skip

    samples: int = param(
        8, "For each pixel near the set, against aliasing",
        group="Picture", limits=(1, 32), software_default=4,
    )  # fmt: skip
    julia: bool = param(
        False, "In the window, show the Julia set of the point under the pointer", group="Picture"
    )
    zoom_speed: float = param(
        1.0, "Of an animated zoom, in powers of ten a second",
        group="Picture", limits=(0.05, 100), logarithmic=True,
    )  # fmt: skip

    rotation: float = param(
        0.0, "Turns the plane clockwise",
        group="Orientation", limits=(-180, 180), unit="°", cost=Cost.CLEAR, automatic=True,
    )  # fmt: skip
    mirror: bool = param(
        False, "Make the imaginary axis point down, before the plane is turned",
        group="Orientation", cost=Cost.CLEAR, automatic=True,
    )  # fmt: skip
    stretch: float = param(
        0.0, "Squeezes the plane along one line and stretches it across, by this power of two",
        group="Orientation", limits=(-10, 10), cost=Cost.CLEAR, automatic=True,
    )  # fmt: skip
    stretch_angle: float = param(
        0.0, "Of that line in the picture, anticlockwise from the right",
        group="Orientation", limits=(-180, 180), unit="°", cost=Cost.CLEAR, automatic=True,
    )  # fmt: skip

    def place(self) -> dict[str, Value]:
        """The settings that decide the iteration counts."""
        declared = self.declared()
        return {name: getattr(self, name) for name in declared if declared[name].cost is Cost.CLEAR}
