"""Puts the instances of models together in one grid."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine import progress
from engine.errors import UserError
from engine.formats.vox.chunks import damaged
from engine.formats.vox.graph import Instance
from engine.formats.vox.world import LONGEST_SIDE, MOST_CELLS, fits

MOST_PLACED = 2 * MOST_CELLS  # voxels, with room for objects that overlap
GAP = 4  # cells between objects that the reader has had to arrange
_BATCH = 1 << 18  # voxels, so that their indices stay in the cache

Boxes = NDArray[np.int64]  # [..., 2, 3]: the lowest corner and the highest


@dataclass(frozen=True)
class Model:
    size: tuple[int, ...]
    voxels: NDArray[np.uint8]  # [N, 4]: x, y, z and kind
    filled: tuple[Sequence[int], Sequence[int]]  # the box around its voxels


def model_of(size: tuple[int, ...], voxels: NDArray[np.uint8]) -> Model:
    if not voxels[:, 3].all():
        voxels = voxels[voxels[:, 3] != 0]
    axes = voxels.T[:3]
    low = [int(axis.min(initial=255)) for axis in axes]
    high = [int(axis.max()) + 1 if axis.size else 0 for axis in axes]
    if any(end > side for end, side in zip(high, size, strict=True)):
        raise damaged(f"it has voxels outside their model, which is {spelled(size)}")
    return Model(size, voxels, (low, high))


def spelled(size: Sequence[int]) -> str:
    return " x ".join(f"{side:,}" for side in size)


def corner_of(world_size: Sequence[int]) -> NDArray[np.int64]:
    """Where a world that we write begins: it stands on the ground, about the origin."""
    width, _, depth = world_size
    return np.array([-(width // 2), 0, -(depth // 2)])


def assemble(
    models: Sequence[Model], instances: Sequence[Instance], world_size: Sequence[int]
) -> tuple[NDArray[np.uint8], list[str]]:
    """The grid, and any warnings. Where objects overlap, the later one shows."""
    # An empty model that was left lying about should not stretch the world.
    instances = [each for each in instances if len(models[each[0]].voxels)] or instances[:1]
    shown = [models[number] for number, _ in instances]
    total = sum(len(model.voxels) for model in shown)
    if total > MOST_PLACED:
        raise UserError(f"its instances multiply to {total:,} voxels; the limit is {MOST_PLACED:,}")
    places = np.array([place for _, place in instances])
    sizes = np.array([model.size for model in shown])
    turns = places[:, :3, :3]
    # A model turns about the grid point at its middle, or just below that in an odd side.
    origins = places[:, :3, 3] - np.einsum("nij,nj->ni", turns, sizes // 2)

    def in_world(boxes: Boxes) -> Boxes:
        return np.sort(np.einsum("nij,ncj->nci", turns, boxes) + origins[:, None], axis=1)

    boxes = in_world(np.stack([0 * sizes, np.maximum(sizes, 1)], axis=1))
    if any(world_size):
        corner = corner_of(world_size)
        boxes = np.concatenate([boxes, [[corner, corner + world_size]]])
    low, size = _around(boxes)
    warnings = []
    if not fits(size) and total:
        boxes = in_world(np.array([model.filled for model in shown]))
        low, size = _around(boxes)
        if not fits(size) and max(size) <= LONGEST_SIDE:
            shifts = _closing_gaps(boxes)
            closer_low, closer_size = _around(boxes + shifts[:, None])
            if fits(closer_size):
                warnings.append(f"its objects span {spelled(size)} cells, so they are moved closer")
                origins, low, size = origins + shifts, closer_low, closer_size
    if not fits(size):
        raise UserError(
            f"its scene is {spelled(size)} cells, and the limits are "
            f"{LONGEST_SIDE:,} a side and {MOST_CELLS:,} in all"
        )
    # Along an axis that is turned round, a cell lies below its corner and not above it.
    first_cells = origins - low + np.minimum(turns.sum(axis=2), 0)
    return _filled(size, shown, turns, first_cells, total), warnings


def _around(boxes: Boxes) -> tuple[NDArray[np.int64], list[int]]:
    low = boxes[:, 0].min(axis=0)
    return low, (boxes[:, 1].max(axis=0) - low).tolist()


def _closing_gaps(boxes: Boxes) -> NDArray[np.int64]:
    """How far to move each box, so that no empty slab across the scene is thicker than GAP."""
    shifts = np.zeros((len(boxes), 3), np.int64)
    for axis in range(3):
        order = np.argsort(boxes[:, 0, axis])
        starts, ends = boxes[order, :, axis].T
        gaps = starts[1:] - np.maximum.accumulate(ends)[:-1]
        shifts[order[1:], axis] = -np.cumsum(np.maximum(gaps - GAP, 0))
    return shifts


def _filled(
    size: Sequence[int],
    models: Sequence[Model],
    turns: NDArray[np.int64],
    first_cells: NDArray[np.int64],
    total: int,
) -> NDArray[np.uint8]:
    grid = np.zeros(size, np.uint8)
    cells, strides, done = grid.reshape(-1), np.array(grid.strides), 0
    for model, steps, first in zip(models, strides @ turns, first_cells @ strides, strict=True):
        for start in range(0, len(model.voxels), _BATCH):
            progress.report("Placing the voxels", done / total)
            x, y, z, kinds = model.voxels[start : start + _BATCH].T
            cells[first + x * steps[0] + y * steps[1] + z * steps[2]] = kinds
            done += len(kinds)
    return grid
