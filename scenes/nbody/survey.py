"""Suggests a camera, and values for whatever physics is not set, for a user's own bodies."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.device import Array
from engine.params import Settings
from scenes.nbody.bodies import Bodies

FEW = 32  # bodies
_SAMPLE = 400
_MOST_PAIRS = 2_000_000
_HEAD_ON = 1 / 300  # of the gap now: a closer pass is too brief for float32, and is softened
_MOST_STEPS_PER_FRAME = 50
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
        """Enough that the bodies act as a smooth fluid."""
        return rounded(0.4 * self._size * len(self._bodies) ** (-1 / 3))

    def steps(self, gravity: float, softening: float) -> tuple[float, float]:
        """A small part of a radian of the quicker orbits, as a step and as a frame."""
        turning = gravity * (self._masses / np.hypot(self._gaps, softening) ** 3).sum(axis=1)
        rate = float(np.quantile(np.maximum(np.sqrt(turning), self._speeds / self._size), 0.9))
        return (0.03 / rate if rate else 0.01,) * 2


class _Orbits:
    """Each body's Kepler orbit about each of the heaviest, as if those two were alone."""

    def __init__(self, bodies: Bodies, gravity: float) -> None:
        self._size = bodies.size()
        heaviest = np.argsort(-bodies.mass)[: min(FEW, _MOST_PAIRS // len(bodies) + 1)]
        r, v = (each[:, None] - each[heaviest] for each in (bodies.position, bodies.velocity))
        gaps, speeds = np.linalg.norm(r, axis=2), np.linalg.norm(v, axis=2)
        masses = bodies.mass[:, None] + bodies.mass[heaviest]
        self._crossing_rate = float(speeds.max()) / self._size
        pulled = (gaps > 0) & (gravity * masses > 0)
        self._gaps, self._masses = gaps[pulled], masses[pulled]
        # In units of the gap, and of the speed of a circular orbit there.
        circular = np.sqrt(gravity * self._masses / self._gaps)
        across = np.linalg.norm(np.cross(r[pulled], v[pulled]), axis=1) / self._gaps / circular
        outward = (r[pulled] * v[pulled]).sum(axis=1) / self._gaps / circular
        eccentricity = np.hypot(across**2 - 1, across * outward)
        self._pericentres = self._gaps * across**2 / (1 + eccentricity)

    def softening(self) -> float:
        """Next to none."""
        is_head_on = self._pericentres < _HEAD_ON * self._gaps
        nearest = np.where(is_head_on, self._gaps, self._pericentres).min(initial=self._size)
        return rounded(0.005 * nearest)

    def steps(self, gravity: float, softening: float) -> tuple[float, float]:
        """One that resolves the closest pass, and a frame's time for the orbits as they are now."""

        def rate(distances: Array) -> float:
            reach = np.maximum(np.hypot(distances, softening), _HEAD_ON * self._gaps)
            return float((np.sqrt(gravity * self._masses / reach) / reach).max(initial=0))

        now = max(rate(self._gaps), self._crossing_rate) or 1.0
        return 0.01 / max(now, rate(self._pericentres) / 4), 0.01 / now


def _few_hold_the_mass(mass: Array) -> bool:
    return bool(np.sort(mass)[-FEW:].sum() >= 0.9 * mass.sum())


def physics(bodies: Bodies, chosen: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    """The suggestions, and what the user should be told of them."""
    survey = _Survey(bodies)
    gravity, units = survey.gravity()
    gravity = chosen.get("gravity", gravity)
    model = _Orbits(bodies, gravity) if _few_hold_the_mass(bodies.mass) else survey
    softening = model.softening()
    dt, frame = model.steps(gravity, chosen.get("softening", softening))
    pace = 1 if "dt" in chosen else min(round(frame / dt), _MOST_STEPS_PER_FRAME)
    warnings = []
    if units and "gravity" not in chosen:
        warnings.append(f"its units look like {units}, so gravity is {gravity:g}; set it if not")
    if abs(bodies.extent()[0]).max() > _FAR_OFF * bodies.size():
        warnings.append("it is far from the origin for its size, which costs precision; centre it")
    return {
        "gravity": gravity,
        "softening": softening,
        "dt": rounded(dt),
        "steps_per_frame": float(pace),
        "trail": 1500 * pace if len(bodies) <= FEW else 0,
    }, warnings
