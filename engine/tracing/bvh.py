"""Builds the tree that lib/bvh.glsl walks. The GPU does the work, in two shaders."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from engine import progress
from engine.device import Array, Buffer, Device
from engine.errors import UserError
from engine.glsl import SHADERS
from engine.shader import Shader

NODE_BYTES = 80
MAX_DEPTH = 60  # what 32 KiB of shared memory has room for
_TASK = "Building the tree"


@dataclass(frozen=True)
class Tree:
    nodes: Buffer
    order: Array  # the number of the box that is each of the tree's items
    depth: int

    @property
    def stack_depth(self) -> int:
        """Rounded up, so that many trees share one compiled shader."""
        return max(4 * math.ceil(self.depth / 4), 8)


@cache
def builders(device: Device) -> tuple[Shader, Shader]:
    """Asking for them early lets them compile while the boxes are being prepared."""
    split, widen = (
        Shader(device, SHADERS / "engine" / f"bvh_{job}.comp") for job in ("split", "widen")
    )
    split.prefetch()
    widen.prefetch()
    return split, widen


def build_tree(device: Device, boxes: Array) -> Tree:
    """`boxes` is float32 [N, 2, 4]: the low corner and then the high one, with w unused."""
    if not len(boxes):
        return Tree(device.buffer(NODE_BYTES), np.zeros(0, np.uint32), depth=1)
    count = len(boxes)
    tree = {
        "boxes": device.buffer_of(boxes),
        "branches": device.scratch(2 * count * 16),
        "totals": device.buffer(8),
    }
    tree["branches"].write(np.array([0, count, 0, 0], np.uint32))
    return _widen(device, tree, count, _split(device, tree, count))


def _split(device: Device, tree: dict[str, Buffer], count: int) -> list[tuple[int, int]]:
    """Grows the binary tree. Gives the start and length of each of its levels."""
    shader = builders(device)[0]
    work = {name: device.buffer(count * size) for name, size in (("bins", 32), ("places", 8))}
    work["splits"] = device.scratch(count * 48)
    tree["totals"].write(np.array([1], np.uint32))
    levels, total = [(0, 1)], 1
    while total < 2 * count - 1:
        progress.report(_TASK, 0.8 * math.log(total) / math.log(2 * count))
        given = {**tree, **work, "level": levels[-1], "item_count": count}
        branches, items = levels[-1][1:], (count,)
        shader.begin_level(branches, **given)
        shader.span_centres(items, **given)
        for axis in range(4):
            shader.fill_bins(items, axis=axis, **given)
            shader.weigh_bins(branches, axis=axis, **given)
        shader.split_branches(branches, **given)
        shader.descend(items, **given)
        start, total = total, int(tree["totals"].read(np.uint32)[0])
        assert total > start, "any two items can be parted, by their numbers"
        levels.append((start, total - start))
    return levels


def _widen(
    device: Device, tree: dict[str, Buffer], count: int, levels: list[tuple[int, int]]
) -> Tree:
    shader = builders(device)[1]
    sizes = {"bounds": 2 * 32, "costs": 2 * 32, "roots": 4, "order": 4}
    given = tree | {name: device.scratch(count * size) for name, size in sizes.items()}
    for level in reversed(levels):
        shader.price_branches(level[1:], level=level, **given)

    tree["totals"].write(np.array([1, 0], np.uint32))
    given["roots"].write(np.zeros(1, np.uint32))
    rows, start, total = [], 0, 1
    while start < total:
        progress.report(_TASK, 0.9)
        length = total - start
        row = device.scratch(length * NODE_BYTES)
        shader.write_nodes((length,), level=(start, length), level_nodes=row, **given)
        rows.append(row.read(np.uint8))
        start, total = total, int(tree["totals"].read(np.uint32)[0])
    if len(rows) > MAX_DEPTH:
        raise UserError(f"its shapes nest more than the limit of {MAX_DEPTH} levels deep")
    return Tree(device.buffer_of(np.concatenate(rows)), given["order"].read(np.uint32), len(rows))
