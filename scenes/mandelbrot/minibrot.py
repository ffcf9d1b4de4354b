"""Finds a small copy of the set near a pixel, by Newton's method."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np
from pyglm import glm

from engine import progress
from engine.errors import UserError
from engine.scene import Point
from scenes.mandelbrot.methods import longest_orbit
from scenes.mandelbrot.orbit import ESCAPE_RADIUS, arithmetic, centre_of, follow_centre
from scenes.mandelbrot.params import WIDTHS
from scenes.mandelbrot.view import View, log2, rounded

_SEEDS = 400
_PATIENCE = 10_000_000  # iterations, after which no new seed is tried
_MOST_STEPS = 40
_REPORT_EVERY = 4096  # iterations
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_MIDDLE, _SPAN = -0.7, 4  # of a view of the whole set, across its shorter side


@dataclass(frozen=True)
class Minibrot:
    period: int
    view: View


def nearest_minibrot(view: View, pixel: Point) -> Minibrot:
    """The largest one close around the pixel, or failing that the first on a spiral from it."""
    tried, spent = {1, 2}, 0
    for seed in _seeds(view, pixel):
        orbit = follow_centre(seed, longest_orbit(view, 0))
        period = int(np.argmin(orbit.nearness)) + 1  # where the orbit best passes for a cycle
        spent += orbit.length
        if not orbit.is_cut_short and period not in tried:
            tried.add(period)
            found = minibrot_from(seed, period)
            if found and view.distance_to(found.re, found.im) < 2 * view.radius:
                return Minibrot(period, found)
            spent += _MOST_STEPS * period
        if spent > _PATIENCE:
            break
    raise UserError("found no minibrot here; point at the set's threads, or zoom out")


def _seeds(view: View, pixel: Point) -> Iterator[View]:
    start = view.moved(view.from_centre(pixel))
    for index in range(_SEEDS):
        step = cmath.rect((index / _SEEDS) ** 2 * max(view.size), index * _GOLDEN_ANGLE)
        yield start.moved(glm.dvec2(step.real, step.imag)).zoomed(256 if index else 32)


def minibrot_from(seed: View, period: int) -> View | None:
    """A view of the one that Newton's method leads to, unless that is only a bulb, or nothing."""
    import gmpy2  # slow to import

    with arithmetic(-2 * log2(seed.pixel)) as context:
        c = centre_of(seed)
        for _ in range(_MOST_STEPS):
            z = slope = 0 * c
            for _ in _counted(period):
                z, slope = z * z + c, 2 * z * slope + 1
                if abs(complex(z)) > ESCAPE_RADIUS:
                    return None
            if not slope:
                return None
            # The copy is about 1 / slope^2 across, which says how many digits its centre needs.
            bits = 2 * float(gmpy2.log2(abs(slope)))
            context.precision = max(context.precision, arithmetic(bits).precision)
            c -= z / slope
            if abs(z * slope) < 2**-30:
                return _framed(seed, c, period)
    return None


def _counted(iterations: int) -> Iterator[int]:
    for index in range(iterations):
        if index % _REPORT_EVERY == 0:
            progress.report("Finding a minibrot", index / iterations)
        yield index


def _framed(seed: View, nucleus: Any, period: int) -> View | None:
    """Size and shape, from the derivatives of z_period with respect to z_1 and c.

    The shape estimate, by Dolotin and Morozov, is near 0 for a cardioid and near 1 for a disc.
    """
    z, by_z, by_c, by_c_c, by_z_c = nucleus, 1, 1, 0, 0
    for _ in _counted(period - 1):
        by_c_c, by_z_c = 2 * (z * by_c_c + by_c * by_c), 2 * (z * by_z_c + by_c * by_z)
        z, by_z, by_c = z * z + nucleus, 2 * z * by_z, 2 * z * by_c + 1
    if abs(by_z * by_c) < 1:  # an earlier point is 0, so the true period is lower
        return None
    size = 1 / (by_z * by_c)
    if abs(size * (by_c_c / (2 * by_c) + by_z_c / by_z)) > 0.25:
        return None
    width = Decimal(str(abs(size))) * _SPAN * seed.size[0] / min(seed.size)
    if width < WIDTHS[0]:
        raise UserError(f"the nearest minibrot is smaller than the limit of {WIDTHS[0]:g}")
    view, middle = seed.with_width(Decimal(f"{width:.3g}")), nucleus + _MIDDLE * size
    re, im = (
        rounded(Decimal(str(part)), width.adjusted() - 6) for part in (middle.real, middle.imag)
    )
    return replace(view, re=re, im=im)
