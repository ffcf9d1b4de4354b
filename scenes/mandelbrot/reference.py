"""Plain iteration in big numbers, which checks the GPU, and the benchmarks."""

import math
from decimal import Decimal
from typing import Any

import numpy as np

from engine.device import Array
from engine.params import Settings
from engine.scene import Arrays, Frames, Workload
from scenes.mandelbrot.places import PLACES

DOUBT = 0.01  # of a pixel: rounding to floats moves a point by less than this
_NEARBY = (DOUBT, -DOUBT, DOUBT * 1j, -DOUBT * 1j)


def count_at(params: Any, columns: int, offset: complex, limit: int) -> int:
    """For the point that is `offset` pixels right of the centre and up from it."""
    import gmpy2  # slow to import

    bits = 128 - math.log2(10) * Decimal(params.width).adjusted()
    with gmpy2.context(precision=round(bits)):
        c = gmpy2.mpc(gmpy2.mpfr(params.center_re), gmpy2.mpfr(params.center_im))
        c += offset * gmpy2.mpfr(params.width) / columns
        z = 0 * c
        for count in range(1, limit + 1):
            z = z * z + c
            if abs(complex(z)) > 256:
                return count
    return -1


def compared(counts: Array, params: Any, limit: int, pixels: int) -> tuple[Array, Array, Array]:
    """At random pixels: the counts given, the true ones, and where the two wrongly differ.

    On the set's threads a count changes within a hair of a pixel, and no float can pin it down.
    """
    height, width = counts.shape
    rows, columns = np.random.default_rng(0).integers(0, counts.shape, (pixels, 2)).T
    offsets = (columns + 0.5 - width / 2 + 1j * (height / 2 - rows - 0.5)).tolist()
    given = counts[rows, columns]
    true = np.array([count_at(params, width, offset, limit) for offset in offsets])
    is_wrong = [
        got != count and all(count_at(params, width, at + by, limit) == count for by in _NEARBY)
        for got, count, at in zip(given, true, offsets, strict=True)
    ]
    return given, true, np.array(is_wrong)


def _is_right(params: Any, before: Arrays, after: Arrays, steps: int) -> bool:
    limit = params.max_iterations
    given, true, is_wrong = compared(after["iterations"], params, limit, 2_000_000 // limit + 20)
    return not is_wrong.any() and bool(np.median(abs(given / true - 1)) < 0.01)


def _drift(scene: Any) -> Settings:
    """Each frame has a centre of its own, and so a new reference orbit."""
    way = 1 if scene.steps % 64 < 32 else -1
    return scene.view.moved(scene.view.from_centre((0, 0)) * 1e-3 * way).settings()  # type: ignore[no-any-return]


WORKLOADS = [
    Workload(
        "whole set, 2,000 iterations", 4096, {"max_iterations": 2000, "samples": 1},
        lambda random, side: {}, _is_right, "Taichi", 5.6e9, checked_steps=1,
    ),
    Workload(
        "minibrot at 1e-100, 100,000 iterations", 1920,
        {**PLACES["minibrot"], "max_iterations": 100_000, "samples": 1},
        lambda random, side: {}, _is_right, frames=Frames(16 / 9, 1, _drift), checked_steps=1,
    ),
]  # fmt: skip
