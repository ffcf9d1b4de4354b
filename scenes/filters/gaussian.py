"""A Gaussian blur whose cost does not grow with its width.

Two Gaussians in turn make one, and their variances add. After the first, the picture is so smooth
that a coarse grid of samples holds all of it. So the first is worked out only on that grid, and the
second both finishes the blur and fills in the pixels between. The grid reaches past the picture's
edges, where the first blur is not the same as at the edge.
"""

import math
from typing import NamedTuple

from engine.device import Image, Size
from engine.shader import Shader

Box = tuple[int, int, int, int]  # left, top, right and bottom; the last two are outside it

ACROSS, DOWN = (1, 0), (0, 1)

_SIGMAS_KEPT = 4.5  # of a coarse blur, which leaves out 7e-6 of it
_SPACINGS_A_SIGMA = 1.75  # at least; the grid's aliasing is 2 exp(-(1.75 pi)^2 / 2), or 5e-7


class Sweep(NamedTuple):
    """One launch of the `gaussian` kernel. Lengths are in its source's pixels."""

    axis: tuple[int, int]
    sigma: float
    radius: int
    start: float = 0.0
    spacing: float = 1.0

    def run(
        self,
        shader: Shader,
        source: Image,
        target: Image,
        region: Box,
        blend: tuple[float, float] = (0.0, 1.0),
    ) -> None:
        left, top, right, bottom = region
        shader.gaussian(
            (right - left, bottom - top),
            source=source,
            target=target,
            region=region,
            axis=self.axis,
            spacing=(self.start, self.spacing),
            sigma=self.sigma,
            radius=self.radius,
            blend=blend,
        )


def radius_for(sigma: float) -> int:
    """SciPy's: 4 sigma, to the nearest pixel."""
    return int(4 * sigma + 0.5)


def reach_of(sigma: float) -> int:
    return math.ceil(_SIGMAS_KEPT * sigma)


def sweeps_for(sigma: float, size: Size) -> list[tuple[Sweep, Size]]:
    """Each with the size of what it makes."""
    if sigma < 2 * _SPACINGS_A_SIGMA:
        return [(Sweep(axis, sigma, radius_for(sigma)), size) for axis in (ACROSS, DOWN)]
    spacing = 2 ** int(math.log2(sigma / _SPACINGS_A_SIGMA))  # a power of 2 divides exactly
    fine = sigma / math.sqrt(2)
    coarse = fine / spacing
    margin = reach_of(coarse)
    columns, rows = (math.ceil((side - 1) / spacing) + 1 + 2 * margin for side in size)
    shrink = fine, reach_of(fine), -margin * spacing, spacing
    enlarge = coarse, margin, margin, 1 / spacing
    # The two large sweeps go down, so that neighbouring threads read neighbouring pixels.
    return [
        (Sweep(DOWN, *shrink), (size[0], rows)),
        (Sweep(ACROSS, *shrink), (columns, rows)),
        (Sweep(ACROSS, *enlarge), (size[0], rows)),
        (Sweep(DOWN, *enlarge), size),
    ]
