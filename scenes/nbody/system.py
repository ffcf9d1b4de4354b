"""The bodies on the GPU, and the leapfrog that moves them.

Lengths and masses are kept there in units of their own, so that 1/r³ fits a float whatever the
user's units are. Those are powers of two, so the change is exact both ways.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from engine.device import Array, Device
from engine.errors import UserError
from engine.scene import Arrays
from engine.shader import Shader
from scenes.nbody.bodies import FARTHEST, FASTEST, Bodies
from scenes.nbody.params import Params
from scenes.nbody.solvers import SUM_GROUP, Direct, Tree

# In the GPU's units. The size leaves more room for outliers than for close pairs.
_SIZE = 2.0**-8
_LEAST_SOFTENING = 2.0**-40
_EDGE = 2.0**60

_LARGEST_FACTOR = 1e30
_SUM_GROUPS = 64
TREE_FROM, TREE_FROM_ON_SOFTWARE = 40_000, 14_000  # bodies, where it becomes the faster


class Totals(NamedTuple):
    kinetic: float
    potential: float
    momentum: Array
    unsigned_momentum: float  # Σ m·|v|, to judge the momentum by

    @property
    def energy(self) -> float:
        return self.kinetic + self.potential


def _power_of_two_above(value: float) -> float:
    return math.ldexp(1, math.frexp(value)[1])


def _caution(mass: Array) -> float:
    """What narrows the tree's opening angle where few bodies count, so that few errors cancel.

    The two heaviest are left out, as a sun or two is no trouble. The power is from measurement.
    """
    rest = np.sort(mass)[:-2]
    counting = rest.sum() ** 2 / (rest @ rest) if rest.any() else 1
    return float(np.clip((counting / 1e5) ** 0.09, 0.5, 1))


class System:
    def __init__(self, device: Device, bodies: Bodies, size: float, params: Params) -> None:
        self.device, self.count = device, len(bodies)
        # A galaxy's mass in kilograms is too much for a float32.
        self.mass: Array = bodies.mass.astype(
            np.float32 if bodies.mass.max() < 1e38 else np.float64
        )
        self.length_unit = _power_of_two_above(size / _SIZE)
        self.mass_unit = _power_of_two_above(self.mass.sum(dtype=np.float64))
        if abs(bodies.position).max() > _EDGE * self.length_unit:
            raise UserError("some bodies are over 1e20 times as far out as the rest are apart")
        rows = np.zeros((2, self.count, 4), np.float32)
        rows[0, :, :3] = bodies.position / self.length_unit
        rows[0, :, 3] = self.mass / np.float64(self.mass_unit)
        rows[1, :, :3] = bodies.velocity
        self.resources: dict[str, Any] = {
            "count": self.count,
            "bodies": device.buffer_of(rows[0]),
            "velocities": device.buffer_of(rows[1]),
            "pulls": device.scratch(16 * self.count),
        }
        self._totals = device.scratch(32 * _SUM_GROUPS)
        self._caution = _caution(bodies.mass)
        self.solver: Direct | Tree | None = None
        self.follow(params)

    def follow(self, params: Params) -> None:
        """Take up new physical parameters."""
        least = TREE_FROM_ON_SOFTWARE if self.device.is_software else TREE_FROM
        if self.count >= {"auto": least, "tree": 2, "direct": math.inf}[params.solver]:
            if not isinstance(self.solver, Tree):
                self.solver = Tree(self.device, self.count)
        elif not isinstance(self.solver, Direct):
            self.solver = Direct(self.device, self.count)
        length = self.length_unit
        self._potential_unit = params.gravity * self.mass_unit / length
        self.resources |= {
            "softening_squared": min(max(params.softening / length, _LEAST_SOFTENING), _EDGE) ** 2,
            "opening": params.opening * self._caution,
            "half_kick": min(self._potential_unit / length * params.dt / 2, _LARGEST_FACTOR),
            "drift": min(params.dt / length, _LARGEST_FACTOR),
            "bounds": (min(_EDGE, 0.999 * FARTHEST / length), 0.999 * FASTEST),
        }
        self._has_pulls = False

    def _pull(self, shader: Shader) -> None:
        assert self.solver
        self.solver.pull(shader, self.resources)
        self._has_pulls = True

    def step(self, shader: Shader) -> None:
        if not self._has_pulls:
            self._pull(shader)
        shader.kick_and_drift((self.count,), **self.resources)
        self._pull(shader)
        shader.kick((self.count,), **self.resources)

    def totals(self, shader: Shader) -> Totals:
        """Waits for the GPU. The potentials come with the pulls, so this is only a sum."""
        if not self._has_pulls:
            self._pull(shader)
        shader.add_up((_SUM_GROUPS * SUM_GROUP,), totals=self._totals, **self.resources)
        sums = self._totals.read(np.float32).reshape(-1, 8).sum(axis=0, dtype=np.float64)
        sums *= self.mass_unit
        return Totals(sums[4], -sums[5] * self._potential_unit, sums[:3], sums[3])

    def read(self) -> Arrays:
        position, velocity = (
            self.resources[name].read(np.float32).reshape(-1, 4)[:, :3]
            for name in ("bodies", "velocities")
        )
        position = position * np.float32(self.length_unit)
        return {"position": position, "velocity": velocity.copy(), "mass": self.mass}
