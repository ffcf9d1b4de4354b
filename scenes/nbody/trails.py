"""Where some of the bodies have been. See shaders/nbody/trails.glsl."""

from typing import Any

import numpy as np

from engine.errors import UserError
from engine.formats.state import shaped
from engine.scene import Arrays
from engine.shader import Shader
from scenes.nbody.bodies import FARTHEST
from scenes.nbody.system import System

_MOST_TRAILS = 2048
_MARKS = 1 << 16  # in all, but at most the next figure for each trail
_LONGEST_RING = 1024
_STAMPS = 1 << 24


class Trails:
    def __init__(self, system: System, saved: Arrays) -> None:
        self._system = system
        self._trails = min(system.count, _MOST_TRAILS)
        self._slots = min(_MARKS // self._trails, _LONGEST_RING)
        self._marks = system.device.buffer(16 * self._trails * self._slots)
        self._written = 0
        if "trails" in saved:
            self._restore(saved)

    def _restore(self, saved: Arrays) -> None:
        marked = len(np.atleast_1d(saved["trails"]))
        if not 0 < marked <= self._slots:
            raise UserError(f"'trails' must have from 1 to {self._slots} rows")
        marks = shaped(saved, "trails", (marked, self._trails, 4), (-FARTHEST, FARTHEST))
        self._marks.write((marks / self._units()).astype(np.float32))
        self._written = marked

    def _units(self) -> Any:
        return np.array([*[self._system.length_unit] * 3, 1])

    def state(self) -> Arrays:
        if not self._written:
            return {}
        ring = self._marks.read(np.float32).reshape(self._slots, self._trails, 4)
        kept = np.arange(max(self._written - self._slots, 0), self._written) % self._slots
        return {"trails": (ring[kept] * self._units()).astype(np.float32)}

    def _resources(self, step: int) -> dict[str, Any]:
        return {
            "marks": self._marks,
            "ring": (self._trails, self._slots),
            "newest": (self._written - 1) % self._slots,
            "marked": min(self._written, self._slots),
            "stamp": step % _STAMPS,
        }

    def record(self, shader: Shader, step: int, length: int) -> None:
        """Before each step. Marks are as far apart as lets the ring span `length` steps."""
        if not length:
            self._written = 0
        elif not self._written or step % -(-length // (self._slots - 1)) == 0:
            self._written += 1
            shader.mark((self._trails,), **self._resources(step), **self._system.resources)

    def shine(self, shader: Shader, step: int, light: dict[str, Any]) -> None:
        if pieces := min(self._written, self._slots) * self._trails:
            shader.shine_trails((pieces,), **self._resources(step), **light)
