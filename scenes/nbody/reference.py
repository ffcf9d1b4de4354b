"""Gravity in plain NumPy, which the tests and the benchmarks check the shaders against."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from engine.device import Array
from engine.params import Settings
from engine.scene import Arrays, Workload
from scenes.nbody import library
from scenes.nbody.bodies import Bodies

_SAMPLE = 300


def field(position: Array, mass: Array, softening: float, of: Array | None = None) -> Array:
    """For each body, or those that `of` lists, its acceleration and its potential with G = 1."""
    columns, mass = np.array(position.T, np.float64, order="C"), mass.astype(np.float64)

    def at(body: int) -> list[float]:
        r = columns - columns[:, body, None]
        squared = np.einsum("ij,ij->j", r, r) + softening**2
        squared[body] = squared[squared == 0] = np.inf
        potential = mass / np.sqrt(squared)
        return [*np.einsum("ij,j->i", r, potential / squared), -potential.sum()]

    if of is None:
        return np.array([at(body) for body in range(len(mass))])
    with ThreadPoolExecutor(8) as pool:
        return np.array(list(pool.map(at, of)))


def evolve(state: Arrays, params: Any, steps: int) -> tuple[Array, Array]:
    position, velocity = (state[name].astype(np.float64) for name in ("position", "velocity"))

    def half_kick() -> Array:
        pull = field(position, state["mass"], params.softening)[:, :3]
        return np.asarray(params.gravity * params.dt / 2 * pull)

    for _ in range(steps):
        velocity += half_kick()
        position += params.dt * velocity
        velocity += half_kick()
    return position, velocity


def kick_errors(params: Any, before: Arrays, after: Arrays, sample: Array) -> Array:
    """How far one step's change of velocity is from the true one, relative to that."""
    pulls = (
        field(state["position"], before["mass"], params.softening, sample)[:, :3]
        for state in (before, after)
    )
    expected = params.gravity * params.dt / 2 * sum(pulls)
    found = after["velocity"][sample].astype(np.float64) - before["velocity"][sample]
    return np.asarray(np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1))


def _is_right(tolerance: float, params: Any, before: Arrays, after: Arrays, steps: int) -> bool:
    """After one step, for 99% of a sample."""
    assert steps == 1
    sample = np.linspace(0, len(before["mass"]) - 1, _SAMPLE).astype(int)
    mean_velocity = (before["velocity"] + after["velocity"]) / 2
    moved = after["position"] - before["position"]
    has_drifted = np.linalg.norm(moved - params.dt * mean_velocity) < 0.02 * np.linalg.norm(moved)
    errors = kick_errors(params, before, after, sample)
    return bool(has_drifted and np.mean(errors < tolerance) >= 0.99)


def _cube(random: np.random.Generator, count: int) -> Arrays:
    position, mass = random.random((count, 3), np.float32), random.random(count, np.float32)
    return {"position": position, "velocity": np.zeros_like(position), "mass": mass / count}


def _built(
    build: Callable[[np.random.Generator, int, float], Bodies],
    random: np.random.Generator,
    count: int,
) -> Arrays:
    arrays = vars(build(random, count, 0.01))
    return {name: arrays[name].astype(np.float32) for name in ("position", "velocity", "mass")}


def _workload(solver: str, name: str, arrays: Any, count: int) -> Workload:
    settings: Settings = {"solver": solver, "gravity": 1.0, "softening": 0.01, "dt": 0.01}
    is_right = partial(_is_right, 1e-2 if solver == "tree" else 1e-4)
    return Workload(
        f"{solver}, {name}", 0, settings, arrays, is_right, count=count, checked_steps=1
    )


WORKLOADS = [
    replace(_workload("direct", "cube", _cube, 131_072), peer="LuisaCompute", peer_rate=1.3e12),
    _workload("direct", "cube", _cube, 77_777),
    _workload("tree", "Plummer sphere", partial(_built, library.plummer), 1 << 20),
    _workload("tree", "galaxy", partial(_built, library.galaxy), 300_007),
]
