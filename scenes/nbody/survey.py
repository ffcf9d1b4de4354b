"""Suggests a camera, and values for whatever physics is not set, for a user's own bodies."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.device import Array
from engine.params import Settings
from scenes.nbody.bodies import Bodies

FEW = 32  # bodies, as in shaders/nbody/light.glsl
_SAMPLE = 400
_ASTRONOMICAL_MASS = 1e15
_FAR_OFF = 1000  # sizes; there, float32 keeps four digits of the gaps between bodies
_CONSTANTS = {"m, kg and s": 6.6743e-11, "km, kg and s": 6.6743e-20, "cm, g and s": 6.6743e-8}


def rounded(value: float) -> float:
    return float(f"{min(max(value, 1e-30), 1e30):.2g}")


def camera(bodies: Bodies) -> Settings:
    """Frames the bulk of many bodies, or all of a few bar outliers; face on, if they are flat."""
    middle, distances = bodies.extent()
    near = distances[distances <= 30 * bodies.size()]
    radius = near[-1] * 1.2 if len(bodies) <= FEW else np.quantile(near, 0.9)
    radius = min(max(radius, 1e-5 * abs(middle).max()), 1e29)
    index = bodies.shining()
    spread = np.quantile(abs(bodies.position[index] - middle), 0.75, axis=0) / radius
    spread += 1e-6 * bodies.velocity[index].any(axis=0)  # so that a line of bodies has a plane
    if spread[1] < 0.5 * min(spread[0], spread[2]):
        direction = 0.0, 0.8, 0.6
    else:
        direction = (1, 0, 0) if spread[0] < 0.5 * min(spread[1:]) else (0, 0, 1)
    eye = middle + 3.3 * radius * np.array(direction)
    return {"position": tuple(eye.tolist()), "look_at": tuple(middle.tolist())}


class _Survey:
    """Distances from a sample of the bodies to a sample of the mass."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies, self._size = bodies, bodies.size()
        count, total = len(bodies), bodies.mass.sum()
        probes = sources = np.arange(0, count, -(-count // _SAMPLE))
        self._masses: Array = bodies.mass[sources]
        if count > _SAMPLE and total:
            steps = (np.arange(_SAMPLE) + 0.5) * total / _SAMPLE
            sources = np.searchsorted(np.cumsum(bodies.mass), steps)
            self._masses = np.full(_SAMPLE, total / _SAMPLE)
        gaps = np.linalg.norm(bodies.position[probes, None] - bodies.position[sources], axis=2)
        self._gaps = np.where(gaps > 0, gaps, np.inf)
        velocity = bodies.velocity[probes]
        drift = self._masses @ bodies.velocity[sources] / total if total else 0
        self._speeds = np.linalg.norm(velocity - drift, axis=1)

    def gravity(self) -> tuple[float, str]:
        """1, unless the masses are astronomical; then the constant that best fits the speeds."""
        if self._bodies.mass.max() < _ASTRONOMICAL_MASS:
            return 1.0, ""
        depth = float(np.median((self._masses / self._gaps).sum(axis=1)))
        speed, units = float(np.median(self._speeds)), "m, kg and s"
        if depth and speed:
            units = min(_CONSTANTS, key=lambda k: abs(math.log(_CONSTANTS[k] * depth / speed**2)))
        return _CONSTANTS[units], units

    def softening(self) -> float:
        """Next to none for a few bodies. For many, enough that they act as a smooth fluid."""
        if len(self._bodies) <= FEW:
            return rounded(0.005 * min(self._gaps.min(), self._size))
        return rounded(0.4 * self._size * len(self._bodies) ** (-1 / 3))

    def dt(self, gravity: float, softening: float) -> float:
        """A small part of a radian of the quickest orbits, and of the time to cross the system."""
        is_few = len(self._bodies) <= FEW
        turning = gravity * (self._masses / np.hypot(self._gaps, softening) ** 3).sum(axis=1)
        rates = np.maximum(np.sqrt(turning), self._speeds / self._size)
        rate = float(rates.max() if is_few else np.quantile(rates, 0.9))
        return rounded((0.01 if is_few else 0.03) / rate) if rate else 0.01


def physics(bodies: Bodies, chosen: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    """The suggestions, and what the user should be told of them."""
    survey = _Survey(bodies)
    gravity, units = survey.gravity()
    softening = survey.softening()
    dt = survey.dt(chosen.get("gravity", gravity), chosen.get("softening", softening))
    trail = 1500 if len(bodies) <= FEW else 0
    warnings = []
    if units and "gravity" not in chosen:
        warnings.append(f"its units look like {units}, so gravity is {gravity:g}; set it if not")
    if abs(bodies.extent()[0]).max() > _FAR_OFF * bodies.size():
        warnings.append("it is far from the origin for its size, which costs precision; centre it")
    return {"gravity": gravity, "softening": softening, "dt": dt, "trail": trail}, warnings
