"""Gathers the open faces of glowing blocks into the lamps of voxels/lamps.glsl."""

import heapq
from collections.abc import Mapping
from itertools import count
from typing import Any

import numpy as np

from engine.device import Array
from engine.tracing.alias import ALIAS_SLOT, alias_tables
from scenes.voxels.grid import BRICK, Box, Grid

MOST_FACES = 1 << 18  # where more than this glows, scattered rays are left to find it
MOST_LAMPS = 32
_FIRST_GUESS = 1 << 12  # faces
_CODE = np.dtype([("cell", np.uint16, 3), ("face", np.uint8), ("kind", np.uint8)])
_FACE = np.dtype([("code", np.uint64), *ALIAS_SLOT])
_LAMP = np.dtype(
    [
        ("centre", np.float32, 4),
        ("light", np.float32, 4),
        ("low", np.int32, 4),
        ("high", np.int32, 4),
    ]
)
_FACES_PER_SPREAD = 10  # a ball has 19 for each unit of its mean square radius, and a slab 6


class Lamps:
    def __init__(self, grid: Grid, radiances: Array, materials: Mapping[str, Any]) -> None:
        self._grid, self._radiances, self._materials = grid, radiances, materials
        self._codes: Array | None = None  # sorted, so that the order of edits leaves no trace
        self.power = 0.0  # radiance times area
        self.resources: dict[str, Any] = {}
        self.update(grid.all_bricks)

    def update(self, bricks: Box) -> None:
        """Call after the cells of these bricks have changed."""
        old = self._codes
        box = (self._grid.all_bricks if old is None else bricks).grown(1, 1, 1)
        codes = self._find(box) if self._radiances[1:].any() else np.zeros(0, np.uint64)
        if old is not None and codes is not None:
            places = old.view(_CODE)["cell"] // BRICK
            is_stale = ((places >= np.array(box.low)) & (places < np.array(box.high))).all(axis=1)
            if np.array_equal(old[is_stale], codes):
                return
            codes = np.sort(np.concatenate([old[~is_stale], codes]))
        self._codes = codes if codes is not None and len(codes) <= MOST_FACES else None
        self._gather(np.zeros(0, np.uint64) if self._codes is None else self._codes)

    def _find(self, bricks: Box, most: int = _FIRST_GUESS) -> Array | None:
        found = self._grid.device.buffer(8 * (most + 1))
        given = {**self._materials, "found": found, "most_found": most}
        self._grid.run("find_glowing", bricks, given)
        codes = found.read(np.uint64)
        if (total := int(codes[0])) <= most:
            return np.sort(codes[1 : total + 1])
        return self._find(bricks, MOST_FACES) if most < MOST_FACES else None

    def _gather(self, codes: Array) -> None:
        cells = np.ascontiguousarray(codes.view(_CODE)["cell"].T, np.float32)
        kinds = codes.view(_CODE)["kind"]
        powers = self._radiances.max(axis=1)[kinds]
        groups = _grouped(cells, powers)
        lamps, faces, first = np.zeros(len(groups), _LAMP), np.zeros(len(codes), _FACE), 0
        for lamp, members in zip(lamps, groups, strict=True):
            own, weights = cells.take(members, axis=1), powers[members]
            centre, spread = _moments(own, weights)
            lamp["centre"] = *(centre + 0.5), spread + 0.5
            colour = np.bincount(kinds[members], minlength=len(self._radiances)) @ self._radiances
            lamp["light"] = *colour, weights.sum()
            lamp["low"] = *own.min(axis=1), first
            lamp["high"] = *(own.max(axis=1) + 1), len(members)
            table = faces[first : first + len(members)]
            table["code"] = codes[members]
            table["own_share"], table["other"] = (row[0] for row in alias_tables(weights[None]))
            first += len(members)
        device = self._grid.device
        self.power = float(powers.sum())
        self.resources = {
            "lamps": device.buffer_of(lamps),
            "glowing_faces": device.buffer_of(faces),
            "lamp_count": len(lamps),
        }


def _moments(cells: Array, weights: Array) -> tuple[Array, float]:
    """The centre of [3, N] cells, and the mean square of their distances from it."""
    shares = weights / weights.sum()
    centre = (cells * shares).sum(axis=1)
    return centre, float(((cells - centre[:, None]) ** 2 * shares).sum())


def _grouped(cells: Array, powers: Array) -> list[Array]:
    """Splits the most scattered group at its widest gap, until all are compact or there are enough.

    A gap is weighed by what lies on each side, so a group with none is cut near its middle.
    """
    queue: list[tuple[float, int, Array]] = []
    serials = count()

    def add(members: Array) -> None:
        spread = _moments(cells.take(members, axis=1), powers[members])[1]
        is_compact = spread <= 1 + len(members) / _FACES_PER_SPREAD
        urgency = 0.0 if is_compact else spread * float(powers[members].sum())
        heapq.heappush(queue, (-urgency, next(serials), members))

    if len(powers):
        add(np.arange(len(powers)))
    while queue and queue[0][0] < 0 and len(queue) < MOST_LAMPS:
        members = heapq.heappop(queue)[2]
        own = cells.take(members, axis=1)
        along = own[np.ptp(own, axis=1).argmax()]
        used = np.flatnonzero(np.bincount(along.astype(np.intp)))
        balance = np.minimum(used[1:] - used[0], used[-1] - used[:-1])
        cut = used[(np.diff(used) * balance).argmax()]
        add(members[along <= cut])
        add(members[along > cut])
    return [members for *_, members in queue]
