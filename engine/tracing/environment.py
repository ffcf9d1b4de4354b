"""An environment map on the GPU, with the tables that lib/sky.glsl draws directions from."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from engine import progress
from engine.device import Array, Device
from engine.errors import UserError
from engine.formats.files import about
from engine.formats.pictures import read_light
from engine.tracing.alias import ALIAS_SLOT, alias_tables
from engine.tracing.provenance import checksum
from engine.tracing.skies import SKIES

NONE = "none"
NAMES = (*SKIES, NONE)

_CELL = np.dtype([*ALIAS_SLOT, ("density", np.float32)])
_MOST_CELLS = 1024, 512  # more would leave a float32 too few bits for the alias coin
_LEAST_SHARE = 0.01  # of the mean, so that even the darkest direction is sometimes drawn


class Environment:
    def __init__(self, device: Device, name: str) -> None:
        light, cells, grid, self.mean_radiance = progress.in_background(
            "Preparing the sky",
            lambda: _built_in(name) if name in NAMES else _prepare(read_sky(Path(name))),
        )
        self.checksum = None if name in NAMES else checksum(light)
        self.resources: dict[str, Any] = {
            "sky": device.image_of(light, "rgba32f", repeat=True),
            "sky_cells": device.buffer_of(cells),
            "sky_grid": grid,
        }


_Prepared = tuple[Array, Array, tuple[int, int], float]


@lru_cache(maxsize=2)
def _built_in(name: str) -> _Prepared:
    return _prepare(np.zeros((1, 1, 3), np.float32) if name == NONE else SKIES[name]())


def read_sky(path: Path) -> Array:
    with about(path):
        if not path.exists():
            raise UserError("there is no such file; `--set environment=` can name another sky")
        if not path.is_file():
            raise UserError("it is not a file")
        return read_light(path)


def _prepare(light: Array) -> _Prepared:
    brightness = _cell_means(light.sum(axis=2, dtype=np.float64) / 3)
    rows, columns = brightness.shape
    band_areas = -np.diff(np.cos(np.linspace(0, np.pi, rows + 1)))[:, None] / (2 * columns)
    mean = float((brightness * band_areas).sum())
    weights = (brightness + (_LEAST_SHARE * mean or 1.0)) * band_areas

    cells = np.zeros(rows * columns + rows, _CELL)
    for part, table in (cells[:-rows], weights), (cells[-rows:], weights.sum(axis=1)[None]):
        part["own_share"], part["other"] = (column.ravel() for column in alias_tables(table))
    cells["density"][:-rows] = (weights / weights.mean()).ravel()
    opaque = np.ones((*light.shape[:2], 4), np.float32)
    opaque[..., :3] = light
    return opaque, cells, (columns, rows), mean


def _cell_means(brightness: Array) -> Array:
    """Of the picture as it is filtered, which spreads an eighth of a pixel to each neighbour."""
    for axis, edge, most in (1, "wrap", _MOST_CELLS[0]), (0, "edge", _MOST_CELLS[1]):
        along = np.moveaxis(brightness, axis, 0)
        padded = np.pad(along, ((1, 1), (0, 0)), edge)  # type: ignore[call-overload]
        along = 0.75 * along + 0.125 * (padded[:-2] + padded[2:])
        if len(along) != most:
            # A tiny picture is cut finer, or its cells would not follow the sphere's narrowing.
            count = min(max(len(along), most // 8), most)
            starts = np.arange(count) * len(along) // count
            lengths = np.maximum(np.diff(starts, append=len(along)), 1)
            along = np.add.reduceat(along, starts) / lengths[:, None]
        brightness = np.moveaxis(along, 0, axis)
    return brightness
