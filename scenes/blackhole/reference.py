"""Kerr geodesics in float64, from the metric and Hamilton's equations alone, and the benchmark.

A state's rows are r, θ, φ and t, then their momenta, and each column is a ray.
"""

from typing import Any, NamedTuple

import numpy as np

from engine.device import Array
from engine.scene import Arrays, Frames, Workload
from scenes.blackhole import kerr

_FAR = 1e9
_SHARE = 0.04  # of the shortest scale, in each step


class Crossing(NamedTuple):
    radius: float
    azimuth: float
    time: float  # before the light arrives


class Traced(NamedTuple):
    captured: Array
    sky: Array  # [rays, 3], for those that escape
    crossings: list[list[Crossing]]  # of the disc's plane, nearest first
    energy: Array  # at infinity, of light that the camera receives with energy 1
    momentum: Array  # about the axis, likewise


def metric(r: Any, theta: Any, spin: float) -> tuple[Any, Any, Any, Any, Any]:
    """In Boyer and Lindquist's coordinates: g_tt, g_tφ, g_φφ, g_rr and g_θθ."""
    sine2, sigma = np.sin(theta) ** 2, r**2 + (spin * np.cos(theta)) ** 2
    pull = 2 * r / sigma
    around = (r**2 + spin**2 + pull * spin**2 * sine2) * sine2
    return pull - 1, -pull * spin * sine2, around, sigma / (r**2 - 2 * r + spin**2), sigma


def _raised(r: Array, theta: Array, momenta: Array, spin: float) -> Array:
    tt, tp, pp, rr, hh = metric(r, theta, spin)
    p_r, p_theta, p_phi, p_t = momenta
    determinant = tt * pp - tp**2
    d_phi, d_t = (tt * p_phi - tp * p_t) / determinant, (pp * p_t - tp * p_phi) / determinant
    return np.array([p_r / rr, p_theta / hh, d_phi, d_t])


def _flow(state: Array, spin: float) -> Array:
    r, theta, momenta = state[0], state[1], state[4:]
    # A tiny imaginary step in r, and another in θ, give derivatives that are exact to rounding.
    in_r, in_theta = 1e-30j * np.eye(2)[..., None]
    rates = _raised(r + in_r, theta + in_theta, momenta, spin)
    forces = -0.5e30 * (rates.imag * momenta[:, None]).sum(axis=0)
    return np.concatenate([rates.real[:, 0], forces, np.zeros_like(forces)])


def _advanced(state: Array, k1: Array, h: Array, spin: float) -> Array:
    k2 = _flow(state + h / 2 * k1, spin)
    k3 = _flow(state + h / 2 * k2, spin)
    return np.asarray(state + h / 6 * (k1 + 2 * k2 + 2 * k3 + _flow(state + h * k3, spin)))


def _arriving(towards: Array, params: Any) -> Array:
    r, theta = params.distance, np.radians(np.clip(params.inclination, 1e-5, 180 - 1e-5))
    tt, tp, pp, rr, hh = metric(r, theta, params.spin)
    east, north, up = -towards.T
    p_phi = np.sqrt(pp) * east
    p_t = -np.sqrt(tp**2 / pp - tt) + tp / pp * p_phi
    place = r, theta, np.radians(params.azimuth), 0
    momenta = np.sqrt(rr) * up, -np.sqrt(hh) * north, p_phi, p_t
    return np.array(np.broadcast_arrays(*place, *momenta), float)


def trace(towards: Array, params: Any) -> Traced:
    """From the camera, along unit vectors of its station: east, north and up."""
    spin, state = params.spin, _arriving(towards, params)
    horizon = kerr.horizon(spin)
    crossings: list[list[Crossing]] = [[] for _ in towards]
    while len(rays := np.flatnonzero((state[0] > horizon + 1e-3) & (state[0] < _FAR))):
        before = state[:, rays]
        flow = _flow(before, spin)
        rates = flow[0] / (before[0] - horizon), flow[1] / np.sin(before[1]), flow[2]
        h = -_SHARE / np.linalg.norm(rates, axis=0)
        state[:, rays] = after = _advanced(before, flow, h, spin)
        if (crosses := np.cos(before[1]) * np.cos(after[1]) < 0).any():
            at = before[:, crosses]
            for _ in range(3):
                flow = _flow(at, spin)
                at = _advanced(at, flow, (np.pi / 2 - at[1]) / flow[1], spin)
            for ray, (r, _, phi, t) in zip(rays[crosses], at[:4].T, strict=True):
                if t < -1e-6:  # or else it is the camera that is in the plane
                    crossings[ray].append(Crossing(r, phi, -t))
    r, theta, phi = state[:3]
    sky = np.stack([np.sin(theta) * np.sin(phi), np.cos(theta), np.sin(theta) * np.cos(phi)], 1)
    return Traced(r < _FAR, sky, crossings, -state[7], state[6])


def shift(radius: float, energy: float, momentum: float, spin: float) -> float:
    """The frequency received over the frequency sent by gas on a circular orbit."""
    tt, tp, pp, _, _ = metric(radius, np.pi / 2, spin)
    rate = 1 / (radius**1.5 + spin)
    return float(np.sqrt(-(tt + 2 * rate * tp + rate**2 * pp)) / (energy - rate * momentum))


def rays_through(rows: Array, columns: Array, shape: tuple[int, ...], fov: float) -> Array:
    """For a camera that faces the hole, upright."""
    depth = shape[0] / 2 / np.tan(np.radians(fov) / 2)
    parts = columns + 0.5 - shape[1] / 2, shape[0] / 2 - rows - 0.5, np.full(len(rows), -depth)
    return np.asarray(np.transpose(parts / np.linalg.norm(parts, axis=0)))


def smooth_disc(traced: Traced, params: Any) -> tuple[Array, Array]:
    """For each ray, the radius at which it meets the disc, and the radiance there; or else 0."""
    inner = kerr.innermost_stable_orbit(params.spin)
    radii, radiances = np.zeros((2, len(traced.energy)))
    for ray, crossings in enumerate(traced.crossings):
        if r := next((r for r, _, _ in crossings if inner < r < params.outer_radius), 0):
            g = shift(r, traced.energy[ray], traced.momentum[ray], params.spin)
            radii[ray], radiances[ray] = r, g**4 * (r / 6) ** -3
    return radii, radiances


def _is_right(params: Any, before: Arrays, after: Arrays, steps: int) -> bool:
    shape = after["captured"].shape
    rows, columns = (np.random.default_rng(0).uniform(0.2, 0.8, (400, 2)) * shape).astype(int).T
    traced = trace(rays_through(rows, columns, shape, params.fov), params)
    radii, expected = smooth_disc(traced, params)
    solid = (radii > 0) & (radii < params.outer_radius / 2)
    shown = after["radiance"][rows, columns] @ [0.2126, 0.7152, 0.0722]
    return bool(
        abs(after["clock"] - steps * params.dt) < params.dt / 2
        and np.array_equal(after["captured"][rows, columns], traced.captured)
        # Eddies scatter the brightness about that of a smooth disc.
        and np.median(abs(np.log(shown[solid] / expected[solid]))) < 0.4
    )


def _orbit(scene: Any) -> dict[str, float]:
    return {"azimuth": (scene.params.azimuth + 0.1) % 360}


WORKLOADS = [
    Workload(
        name, 1920, settings, lambda random, side: {}, _is_right,
        frames=Frames(16 / 9, 1, _orbit), checked_steps=3,
    )
    for name, settings in {
        "spin 0.9, disc and stars": {"spin": 0.9},
        "spin 0.999, from 12 M": {"spin": 0.999, "distance": 12, "fov": 70, "inclination": 70},
    }.items()
]  # fmt: skip
