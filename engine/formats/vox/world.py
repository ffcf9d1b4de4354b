"""A grid of blocks, and what each kind of block is made of."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

KINDS = 256  # of block; 0 is empty
MOST_CELLS = 1024 * 256 * 1024
LONGEST_SIDE = 2048

PALETTE = np.dtype(
    [
        ("colour", np.uint8, 3),  # sRGB
        ("emission", np.float32),  # radiance, as a multiple of the colour
        ("roughness", np.float32),
        ("metallic", np.float32),
        ("transmission", np.float32),
        ("ior", np.float32),
    ]
)


@dataclass(frozen=True)
class VoxelWorld:
    voxels: NDArray[np.uint8]  # [X, Y, Z], right-handed with y up; each indexes the palette
    palette: NDArray[np.void]  # PALETTE [KINDS]
    warnings: tuple[str, ...] = ()


def fits(size: Sequence[int]) -> bool:
    return max(size) <= LONGEST_SIDE and math.prod(size) <= MOST_CELLS


def matte(colours: NDArray[np.uint8]) -> NDArray[np.void]:
    """A palette of plain paints, from sRGB bytes as [KINDS, 3]."""
    palette = np.zeros(KINDS, PALETTE)
    palette["colour"], palette["roughness"], palette["ior"] = colours, 1, 1.5
    return palette
