"""Writes a world as a MagicaVoxel file."""

import struct
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine import progress
from engine.formats.vox.assembly import corner_of
from engine.formats.vox.chunks import HEADER, MAGIC, MODEL_SIDE, packed
from engine.formats.vox.graph import WORLD_SIZE_KEY
from engine.formats.vox.palette import material_of, packed_colours
from engine.formats.vox.world import KINDS, VoxelWorld

_VERSION = 150  # nothing here needs 200, which some other programs refuse
_NONE = -1


def write_vox(path: Path, world: VoxelWorld) -> None:
    with path.open("wb") as file:
        file.write(MAGIC + struct.pack("<i", _VERSION))
        main = file.tell()
        file.seek(main + HEADER.size)
        length = sum(map(file.write, _chunks(world)))
        file.seek(main)
        file.write(HEADER.pack(b"MAIN", 0, length))


def _chunks(world: VoxelWorld) -> Iterator[bytes]:
    shape = world.voxels.shape
    starts = list(product(*(range(0, side, MODEL_SIDE) for side in shape)))
    pieces = {
        start: world.voxels[tuple(slice(low, low + MODEL_SIDE) for low in start)]
        for start in starts
    }
    kept = [start for start in starts if pieces[start].any()] or starts[:1]  # a file needs a model
    pivots = []
    for index, start in enumerate(kept):
        progress.report("Writing the voxels", index / len(kept))
        width, height, depth = pieces[start].shape
        yield packed("SIZE", width, depth, height)
        yield _packed_voxels(pieces[start])
        x, y, z = corner_of(shape) + start
        pivots.append((x + width // 2, -z - depth + depth // 2, y + height // 2))
    yield from _graph(shape, pivots)
    yield packed("RGBA", packed_colours(world.palette))
    for number in range(1, KINDS + 1):
        if material := material_of(world.palette[number % KINDS]):
            yield packed("MATL", number, material)


def _packed_voxels(piece: NDArray[np.uint8]) -> bytes:
    """A voxel is a word whose bytes are x, y, z and kind. The file's y is our z, reversed."""
    up, back = (np.arange(side, dtype=np.uint32) for side in piece.shape[1:])
    places = up[:, None] << 16 | back[::-1] << 8
    slabs = [
        (slab.astype(np.uint32) << 24 | places | x)[slab != 0].astype("<u4").tobytes()
        for x, slab in enumerate(piece)
    ]
    return packed("XYZI", sum(map(len, slabs)) // 4, *slabs)


def _graph(shape: Sequence[int], pivots: Sequence[Sequence[int]]) -> Iterator[bytes]:
    """The root, its group, and a transform and a shape for each model."""
    transforms = range(2, 2 + 2 * len(pivots), 2)
    yield packed("nTRN", 0, {WORLD_SIZE_KEY: _spaced(shape)}, 1, _NONE, _NONE, 1, {})
    yield packed("nGRP", 1, {}, len(pivots), *transforms)
    for model, (node, pivot) in enumerate(zip(transforms, pivots, strict=True)):
        yield packed("nTRN", node, {}, node + 1, _NONE, 0, 1, {"_t": _spaced(pivot)})
        yield packed("nSHP", node + 1, {}, 1, model, {})
    yield packed("LAYR", 0, {}, _NONE)


def _spaced(numbers: Sequence[int]) -> str:
    return " ".join(map(str, numbers))
