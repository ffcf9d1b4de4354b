"""Lays out the generated world, which voxels/terrain.glsl then fills in."""

import math

import numpy as np

from engine.device import Array
from engine.params import Settings
from scenes.voxels.grid import Grid

_LAYER_BYTES = 28
_ISLAND_TRIES = 200


def shape_of(side: int) -> tuple[int, int, int]:
    """A cube up to 64. Then the height grows more slowly, to 256 at 1024."""
    return side, min(side, 8 * round(math.sqrt(side))), side


def _grandeur(side: int) -> float:
    return max(shape_of(side)[1] - 64, 0) / 192


def _between(small: object, large: object, side: int) -> Array:
    """In cells, given shares of the smallest world's shape and of the largest's."""
    low, high = np.array(small), np.array(large)
    return np.asarray((low + (high - low) * _grandeur(side)) * shape_of(side))


def _orb(side: int) -> Array:
    centre = _between((0.52, 0.62, 0.5), (0.62, 0.3, 0.64), side)
    return np.append(centre, min(side / 13, 3.6 + side / 60))


def view_of(side: int) -> Settings:
    """A small world is seen whole. A large one is seen from within, up its valley."""
    if is_small := side < 200:
        middle = np.array(shape_of(side)) * (0.5, 0.29, 0.5)
        position, target, pivot = middle + side * np.array([1.16, 0.72, 1.5]), middle, middle
    else:
        position = _between((1.0, 0.8, 1.06), (0.93, 0.5, 0.98), side)
        target = _between((0.5, 0.36, 0.5), (0.6, 0.17, 0.62), side)
        pivot = position + 0.6 * (target - position)  # so that an orbit keeps to the lowland
    return {
        "position": tuple(position.tolist()),
        "look_at": tuple(pivot.tolist()),
        "focus_point": tuple(target.tolist()),
        "fov": 40.0 if is_small else 48.0,
        "haze": 0.0 if is_small else round(6.4 / math.sqrt(side), 2),
        "grain": 0.25,
        "x_ray": True,  # or a low orbit would go dark in each hill
    }


def _islands(side: int, random: np.random.Generator) -> Array:
    """Apart from each other, the orb and the corner where the camera starts."""
    height, grandeur = shape_of(side)[1], _grandeur(side)
    largest, wanted = min(side / 6, 8 + side / 26), round(3 + 11 * grandeur)
    taken = [_orb(side), np.array([side, 0, side, 0.3 * side])]
    for attempt in range(_ISLAND_TRIES):
        radius = largest * max(0.85 ** (len(taken) - 2) - attempt / _ISLAND_TRIES / 2, 0.3)
        x, z = random.uniform(1.2 * radius, side - 1.2 * radius, 2)
        y = height * (random.uniform(0.6, 0.72) + grandeur * (0.2 - 0.42 * (x + z) / (2 * side)))
        gaps = (math.hypot(x - other[0], z - other[2]) / (radius + other[3]) for other in taken)
        if len(taken) - 2 < wanted and min(gaps) > 1.35:
            taken.append(np.array([x, y, z, radius]))
    return np.array(taken[2:], np.float32)


def generate(grid: Grid, seed: tuple[int, int]) -> None:
    side, random = grid.room.size[0], np.random.default_rng(seed)
    islands = _islands(side, random)
    given = {
        **grid.resources(),
        "layers": grid.device.scratch(2 * _LAYER_BYTES * side**2),
        "islands": grid.device.buffer_of(islands),
        "island_count": len(islands),
        "orb": tuple(_orb(side).tolist()),
        "world_seed": int(random.integers(1 << 32)),
        "grandeur": _grandeur(side),
    }
    grid.shader.raise_land((side, side), **given)
    grid.shader.clothe_land((side, side), **given)
    grid.run("fill_cells", grid.all_bricks, given)
