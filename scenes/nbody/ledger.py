"""Keeps the recent energy and momentum, as changes since the first reading."""

from collections import deque
from collections.abc import Mapping

import numpy as np

from engine.device import Array
from scenes.nbody.system import Totals

_READINGS = 150


class Ledger:
    def __init__(self) -> None:
        self._first: Totals | None = None
        self._step: int | None = None
        self._changes: deque[tuple[float, float]] = deque(maxlen=_READINGS)

    def enter(self, step: int, totals: Totals) -> None:
        if step == self._step:
            return
        first = self._first = self._first or totals
        self._step = step
        # The energy itself is no yardstick for a system that is barely bound.
        energy = max(abs(first.energy), first.kinetic / 2)
        momentum = max(first.unsigned_momentum, totals.unsigned_momentum)
        moved = float(np.linalg.norm(totals.momentum - first.momentum))
        self._changes.append(
            ((totals.energy - first.energy) / (energy or 1), moved / (momentum or 1))
        )

    @property
    def is_empty(self) -> bool:
        return not self._changes

    @property
    def energy_change(self) -> float:
        return self._changes[-1][0]

    def plots(self) -> Mapping[str, Array]:
        energy, momentum = np.reshape(self._changes, (-1, 2)).T
        return {"Relative change in energy": energy, "Relative change in momentum": momentum}
