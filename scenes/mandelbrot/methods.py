"""The two ways of iterating, which of them a view needs, and how many iterations it deserves."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from pyglm import glm

from engine.camera import as_uniform
from engine.device import Buffer
from engine.glsl import Defines
from scenes.mandelbrot.orbit import Orbit
from scenes.mandelbrot.params import MOST_ITERATIONS
from scenes.mandelbrot.skips import LOG2_NEGLIGIBLE, LOWEST_LEVEL
from scenes.mandelbrot.view import View, log2

# Rounding moves a point by about 1e-7, which is then a thousandth of a pixel.
FINEST_DIRECT_PIXEL = Decimal(2) ** -13
MOST_DIRECT_ITERATIONS = 8192  # since one launch must be able to do them all
_ITERATIONS_PER_DECADE = 1000
_PERIODS = 200  # that give a minibrot as sharp an edge as the whole set has
_MOST_AUTOMATIC_ORBIT = 1 << 22


@dataclass(frozen=True)
class Reference:
    """An orbit on the GPU."""

    orbit: Orbit
    buffers: dict[str, Buffer]


def _by_depth(view: View) -> int:
    return round(_ITERATIONS_PER_DECADE * (1 + max(log2(3 / view.width) * math.log10(2), 0)))


def _ceiling(view: View) -> int:
    """For an automatic limit. It rises from where the method changes, so that nothing jumps."""
    octaves = min(max(log2(FINEST_DIRECT_PIXEL / view.pixel), 0), 60)
    return min(round(_by_depth(view) * 2 ** (octaves / 2)), MOST_ITERATIONS)


def longest_orbit(view: View, max_iterations: int) -> int:
    """An automatic one is a power of two, so that it lasts a while in a zoom."""
    return max_iterations or min(1 << _ceiling(view).bit_length(), _MOST_AUTOMATIC_ORBIT)


def limit_for(view: View, max_iterations: int, orbit: Orbit | None = None) -> int:
    """Unless it is set, it grows with the depth, and with the period of what is in view."""
    if max_iterations or orbit is None:
        return max_iterations or _by_depth(view)
    if period := orbit.period_within(view.radius):
        wanted = max(_PERIODS * period, _by_depth(view))
    else:
        wanted = orbit.length if orbit.is_cut_short else max(4 * orbit.length, _by_depth(view))
    return min(wanted, _ceiling(view))


def needs_reference(view: View, max_iterations: int) -> bool:
    is_long = limit_for(view, max_iterations) > MOST_DIRECT_ITERATIONS
    return is_long or view.pixel < FINEST_DIRECT_PIXEL


def defines_for(is_perturbed: bool) -> Defines:
    return {
        "IS_PERTURBED": is_perturbed,
        "LOWEST_LEVEL": LOWEST_LEVEL,
        "LOG2_NEGLIGIBLE": LOG2_NEGLIGIBLE,
    }


def limit_uniforms(limit: int) -> dict[str, Any]:
    return {"limit": limit, "log2_captive": -2 * math.log2(limit) - 6}


@dataclass(frozen=True)
class Method:
    """Without a reference it is direct."""

    limit: int
    reference: Reference | None

    @classmethod
    def of(cls, view: View, max_iterations: int, reference: Reference | None) -> Self:
        return cls(
            limit_for(view, max_iterations, reference.orbit if reference else None), reference
        )

    def uniforms(self, view: View, spacing: int) -> dict[str, Any]:
        uniforms, re, im, unit = limit_uniforms(self.limit), view.re, view.im, Decimal(1)
        if self.reference:
            orbit, buffers = self.reference.orbit, self.reference.buffers
            exponent = math.floor(log2(view.pixel))
            re, im, unit = re - orbit.view.re, im - orbit.view.im, Decimal(2) ** exponent
            uniforms |= buffers | {
                "last_index": orbit.length,
                "top_level": LOWEST_LEVEL + buffers["level_starts"].nbytes // 4 - 1,
                "unit_exponent": exponent,
            }
        frame = view.axes * glm.dmat2(float(spacing * view.pixel / unit))
        centre = float(re / unit), float(im / unit)
        return uniforms | {"frame": as_uniform(frame), "centre": centre}
