"""The reference orbit: that of a view's centre, with as many digits as the view needs."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from engine import progress
from engine.device import Array
from engine.errors import UserError
from scenes.mandelbrot.view import View, log2, rounded
from scenes.mandelbrot.wide import Wide

ESCAPE_RADIUS = 256.0
LONGEST = 1 << 25  # iterations, which with their skips take 1 GiB on the GPU
_SPARE_BITS = 64  # below a pixel
_LOG2_CAPTIVE = -70  # lower than any limit's, so the GPU has let go of the orbit by then
_BATCHES = 128, 8192  # iterations between looks at whether to stop: at first, and at most
_TINY = 1e-290
_LOG2_SLACK = 4  # of the precision that the window gives up, to keep an orbit while it moves


@dataclass(frozen=True)
class Orbit:
    """Z_0 = 0, Z_1 = C, and so on for as long as the pixels of a view can make use of it.

    It ends where it comes so near 0 that the view holds a point of that period: pixels lose
    nothing by starting it again from there. It also ends if it escapes or falls into a cycle.
    """

    view: View
    points: Wide
    # For n from 1, log2 of how far off the nearest point with a period of n or less is:
    # the least |Z / Z'| so far, where Z' is the derivative with respect to C.
    nearness: Array
    is_cut_short: bool  # by the limit of iterations

    @property
    def length(self) -> int:
        return len(self.points) - 1

    def period_within(self, radius: Decimal) -> int | None:
        """The lowest, if there is one."""
        period = int(np.count_nonzero(self.nearness >= log2(radius))) + 1
        return period if period <= self.length else None

    def serves(self, view: View, most: int) -> bool:
        has_period = self.nearness[-1] < log2(self.view.radius)
        is_deep_enough = not has_period or self.nearness[-1] < log2(view.radius) + _LOG2_SLACK
        is_long_enough = not self.is_cut_short or self.length >= most
        return is_near(self.view, view) and bool(is_deep_enough) and is_long_enough


def is_near(source: View, view: View) -> bool:
    """Whether an orbit made for one view lies near enough to another, and has the digits."""
    distance = view.distance_to(source.re, source.im)
    has_digits = log2(source.pixel / view.pixel) < _SPARE_BITS / 2
    return has_digits and log2(distance / view.radius) < _LOG2_SLACK


def arithmetic(bits: float) -> Any:
    """A context for gmpy2, in which it lets the window's thread run."""
    import gmpy2  # slow to import

    return gmpy2.context(precision=max(math.ceil(bits), 0) + _SPARE_BITS, allow_release_gil=True)


def centre_of(view: View) -> Any:
    """In the current context. Parts of very different sizes would slow it, so digits stop."""
    import gmpy2

    place = view.pixel.adjusted() - round(_SPARE_BITS * math.log10(2))
    return gmpy2.mpc(*(gmpy2.mpfr(str(rounded(part, place))) for part in (view.re, view.im)))


def follow_centre(view: View, most: int) -> Orbit:
    parts, nearness = [Wide.tidied(np.zeros(1, complex))], []
    derivatives, log2_radius, length = _Derivatives(), log2(view.radius), 0
    with arithmetic(-log2(view.pixel)):
        c = centre_of(view)
        z = c * 0
        while True:
            progress.report("Reference orbit", length / most)
            batch = min(_BATCHES[0] + length // 4, _BATCHES[1], most - length)
            z, points, has_escaped = _iterate(z, c, batch)
            distances, is_captive = derivatives.along(points)
            ends = np.flatnonzero((distances < log2_radius) | is_captive)
            kept = slice(ends[0] + 1 if len(ends) else None)
            parts.append(points[kept])
            nearness.append(distances[kept])
            length += len(parts[-1])
            if (has_ended := has_escaped or len(ends) > 0) or length == most:
                break
            if length > LONGEST:
                raise UserError(
                    f"this place needs a reference orbit longer than the limit of {LONGEST:,}; "
                    "set max_iterations to that or less"
                )
    least = np.minimum.accumulate(np.concatenate(nearness))
    return Orbit(view, Wide.joined(parts), least, not has_ended)


def _iterate(z: Any, c: Any, most: int) -> tuple[Any, Wide, bool]:
    """The last point, all of them in brief, and whether the last has escaped."""
    import gmpy2

    digits, exponents, size = [], np.zeros(most, int), 0.0
    for index in range(most):
        z = z * z + c
        brief = complex(z)
        size = abs(brief)
        if size < _TINY and z:
            exponents[index] = exponent = gmpy2.get_exp(abs(z))
            brief = complex(gmpy2.mul_2exp(z, -exponent))
        digits.append(brief)
        if size > ESCAPE_RADIUS:
            break
    return z, Wide.tidied(np.array(digits), exponents[: len(digits)]), size > ESCAPE_RADIUS


class _Derivatives:
    """With L_n = dZ_n/dZ_1, the product of all the earlier 2 Z, Z'_n = L_n (1/L_1 + ... + 1/L_n).

    As logarithms these are running sums, which NumPy does far faster than a loop would.
    """

    def __init__(self) -> None:
        self._log_l = 0j
        self._sum = 0j

    def along(self, points: Wide) -> tuple[Array, Array]:
        """For each next point, log2 |Z / Z'| and whether the orbit has been caught by a cycle."""
        log2_sizes = points.log2()
        factors = (log2_sizes + 1) * math.log(2) + 1j * np.angle(points.digits)
        log_l = np.cumsum(np.append(self._log_l, factors))
        log2_l = log_l[:-1].real / math.log(2)
        with np.errstate(all="ignore"):  # these overflow only after the orbit has ended
            sums = self._sum + np.cumsum(np.exp(-log_l[:-1]))
            distances = log2_sizes - log2_l - np.log2(abs(sums))
        self._log_l, self._sum = log_l[-1], sums[-1]
        return distances, log2_l < _LOG2_CAPTIVE
