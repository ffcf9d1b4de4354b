"""The two ways to find each body's pull. Neither waits for a real GPU."""

from typing import Any, NamedTuple

import numpy as np

from engine.device import Device
from engine.glsl import Defines
from engine.particles.sorting import Sorter
from engine.shader import Shader

SUM_GROUP = 256  # threads; this and the next two are as in the shaders
_TEAM = 32
_FAN = 8
_KEY_BITS = 32, 30, 15
# These keep each launch far inside a desktop GPU's watchdog, and the meetings' sums to 64 MiB.
_MEETINGS_AT_ONCE = 2048
_WALKERS_AT_ONCE = 65_535


class Tile(NamedTuple):
    """A work group of the direct solver."""

    per_thread: int
    threads: int

    @classmethod
    def suiting(cls, device: Device, count: int) -> "Tile":
        """Larger ones spend less on each pair, but there must be enough to fill the GPU."""
        if count <= _TEAM:
            return cls(1, _TEAM)
        if device.is_software:
            return cls(8, _TEAM)
        return cls(2 if count < 12_000 else 4 if count < 40_000 else 8, 4 * _TEAM)

    def defines(self) -> Defines:
        return {"PER_THREAD": self.per_thread, "MEETING_THREADS": self.threads}


def walkers_for(count: int) -> int:
    """Enough teams that few need walk for a second party, which has about 22 bodies."""
    return min(count // 18 + 256, count)


class Direct:
    """Every pair. See shaders/nbody/direct.glsl."""

    def __init__(self, device: Device, count: int) -> None:
        tile = Tile.suiting(device, count)
        block = tile.per_thread * tile.threads
        self._count, self._threads = count, tile.threads
        self._blocks = -(-count // block)
        self._meetings = self._blocks * (self._blocks + 1) // 2
        launches = -(-self._meetings // _MEETINGS_AT_ONCE)
        self._at_once = -(-self._meetings // launches)
        self._minutes = device.scratch(self._at_once * 2 * block * 16)

    def pull(self, shader: Shader, system: dict[str, Any]) -> None:
        shared = {**system, "blocks": self._blocks, "minutes": self._minutes, "turns": _TEAM}
        for first in range(0, self._meetings, self._at_once):
            end = min(first + self._at_once, self._meetings)
            shader.meet(((end - first) * self._threads,), meetings=(first, end), **shared)
            shader.gather_meetings((self._count,), meetings=(first, end), **shared)


class Tree:
    """Barnes-Hut, on a tree built afresh each time. See keys, moments, tree and walk.glsl."""

    def __init__(self, device: Device, count: int) -> None:
        self._device, self._count = device, count
        self._sorter = Sorter(device, count)
        self._buffers = {
            "nodes": device.scratch(64 * count),
            "sorted_bodies": device.scratch(16 * count),
            "pyramid": device.scratch(64 * (count // (_FAN - 1) + 1)),
            "parties": device.scratch(8 * count),
            "tally": device.scratch(8),
            "imbalances": device.scratch(16 * SUM_GROUP),
        }

    def pull(self, shader: Shader, system: dict[str, Any]) -> None:
        count, sorter = self._count, self._sorter
        for word, bits in reversed(list(enumerate(_KEY_BITS))):
            shader.write_keys((count,), word=word, keys=sorter.keys, order=sorter.order, **system)
            sorter.sort(bits, keep_order=word < len(_KEY_BITS) - 1)
        shared = {**system, **self._buffers, "keys": sorter.keys, "order": sorter.order}
        shader.line_up((count,), **shared)

        below, size, start = -1, count, 0
        while size >= _FAN:
            shader.raise_pyramid((size // _FAN,), storey=(below, size, start), **shared)
            below, size, start = start, size // _FAN, start + size // _FAN
        shader.build_nodes((count,), **shared)

        walkers = walkers_for(count)
        for first in range(0, walkers, _WALKERS_AT_ONCE):
            threads = min(walkers - first, _WALKERS_AT_ONCE) * _TEAM
            shader.walk((threads,), party_walkers=(first, walkers), **shared)
        if self._device.is_software and self._buffers["tally"].read(np.int32)[1]:
            Direct(self._device, count).pull(shader, system)  # whose loops are always short

        weighers = min(-(-count // SUM_GROUP), SUM_GROUP)
        shader.weigh_pulls((weighers * SUM_GROUP,), weighers=weighers, **shared)
        shader.balance_pulls((weighers * SUM_GROUP,), weighers=weighers, **shared)
