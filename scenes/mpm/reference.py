"""MLS-MPM in plain NumPy, which the tests and the benchmarks check the shader against."""

from itertools import product
from typing import Any

import numpy as np

from engine.device import Array
from engine.scene import Arrays, Workload
from scenes.mpm import layouts, materials
from scenes.mpm.matter import Material, Matter

_OFFSETS = np.array(list(product(range(3), repeat=3)))


def _footprints(position: Array, grid: int) -> tuple[Array, Array, Array]:
    """For each particle's 27 nodes: their cells, their weights and the way to each."""
    cells = np.floor(position * grid - 0.5).astype(int)[:, None] + _OFFSETS
    apart = cells - position[:, None] * grid
    splines = np.where(abs(apart) < 0.5, 0.75 - apart**2, 0.5 * (1.5 - abs(apart)) ** 2)
    return cells, splines.prod(axis=2), apart / grid


def _fixed_corotated(stretches: Array, mu: float, lambda_: float) -> Array:
    volume = stretches.prod(axis=1, keepdims=True)
    return np.asarray(2 * mu * (stretches - 1) * stretches + lambda_ * volume * (volume - 1))


def _yielded(
    material: Material, stretches: Array, volume: Array, params: Any
) -> tuple[Array, Array, Array]:
    """A solid's stretches and volume once it has given way, and its principal stresses."""
    mu, lambda_ = materials.lame_parameters(params, material)
    if material is Material.JELLY:
        borne = stretches.clip(*materials.JELLY_LIMITS)
        return borne, volume, _fixed_corotated(borne, mu, lambda_)
    if material is Material.SNOW:
        borne = stretches.clip(*materials.SNOW_LIMITS)
        volume = (volume * (stretches / borne).prod(axis=1)).clip(*materials.VOLUME_LIMITS)
        hardness = np.exp(params.snow_hardening * (1 - volume)).clip(0, materials.MOST_HARDENING)
        return borne, volume, hardness[:, None] * _fixed_corotated(borne, mu, lambda_)
    strain = np.log(stretches) + np.log(volume)[:, None] / 3
    trace = strain.sum(axis=1, keepdims=True)
    shear = strain - trace / 3
    size = np.linalg.norm(shear, axis=1, keepdims=True) + 1e-30
    excess = size + (3 * lambda_ + 2 * mu) / (2 * mu) * trace * materials.sand_friction(params)
    strain = np.where(trace > 0, 0, strain - excess.clip(0) * shear / size)
    stress = 2 * mu * strain + lambda_ * strain.sum(axis=1, keepdims=True)
    return np.exp(strain), np.exp(trace[:, 0]).clip(1, materials.VOLUME_LIMITS[1]), stress


def stresses(material: Array, volume: Array, deformation: Array, params: Any) -> Array:
    """Changes `volume` and `deformation` where they yield."""
    water = material == Material.WATER
    volume[water] = volume[water].clip(materials.VOLUME_LIMITS[0], 1 + params.cohesion)
    stress: Array = params.stiffness * (volume - 1)[:, None, None] * np.eye(3)
    for solid in list(Material)[1:]:
        these = material == solid
        left, stretches, right = np.linalg.svd(deformation[these])
        stretches, volume[these], principal = _yielded(solid, stretches, volume[these], params)
        deformation[these] = left * stretches[:, None] @ right
        stress[these] = left * principal[:, None] @ left.mT
    return stress


def evolve(matter: Matter, params: Any, steps: int) -> Matter:
    """With gravity straight down, and no friction or obstacle."""
    grid, count = params.grid, len(matter.position)
    dt = materials.time_step(params, map(Material, np.unique(matter.material)))[0]
    x, v, affine, volume = (
        np.array(each, float)
        for each in (matter.position, matter.velocity, matter.affine, matter.volume)
    )
    deformation = np.tile(np.eye(3), (count, 1, 1))
    if matter.deformation is not None:
        deformation[:] = matter.deformation
    mass = np.array(materials.DENSITIES)[matter.material]
    for _ in range(steps):
        stress = stresses(matter.material, volume, deformation, params)
        cells, weights, apart = _footprints(x, grid)
        keys = (cells + 1) @ (grid + 3) ** np.arange(3)
        _, first, nodes = np.unique(keys, return_index=True, return_inverse=True)
        nodes, node_cells = nodes.ravel(), cells.reshape(-1, 3)[first]

        slopes = mass[:, None, None] * affine - 4 * dt * grid**2 * stress
        shares = weights[..., None] * ((mass[:, None] * v)[:, None] + apart @ slopes.mT)
        momenta = np.stack([np.bincount(nodes, share) for share in shares.reshape(-1, 3).T], axis=1)
        u = momenta / np.bincount(nodes, (weights * mass[:, None]).ravel())[:, None].clip(1e-300)
        u[:, 1] -= params.gravity * dt
        wall = layouts.WALL_CELLS
        u[((node_cells < wall) & (u < 0)) | ((node_cells > grid - wall) & (u > 0))] = 0

        weighted = weights[..., None] * u[nodes].reshape(count, 27, 3)
        v, affine = weighted.sum(axis=1), 4 * grid**2 * weighted.mT @ apart
        x = (x + dt * v).clip(0, 1)
        water = matter.material == Material.WATER
        volume[water] *= 1 + dt * np.trace(affine[water], axis1=1, axis2=2)
        deformation[~water] += dt * affine[~water] @ deformation[~water]
    return Matter(x, v, affine, matter.material, volume, deformation, matter.crowd)


def _cube(random: np.random.Generator, count: int) -> Arrays:
    """The peer's block of water, in no order. It is jostled, to give something to check."""
    position = random.uniform(0.2, 0.8, (count, 3)).astype(np.float32)
    return {
        "position": position,
        "velocity": 0.3 * np.sin(40 * position[:, [1, 2, 0]] + 30 * position),
    }


def _mixture(random: np.random.Generator, count: int) -> Arrays:
    cube = _cube(random, count)
    quarters = (cube["position"][:, ::2] > 0.5) @ np.array([1, 2], np.uint8)
    return {**cube, "material": quarters}


def _is_right(params: Any, before: Arrays, after: Arrays, steps: int) -> bool:
    """In three windows. A step carries news at most 3 cells, so each needs only what is near."""
    position, reach = before["position"], (2 + 3 * steps) / params.grid
    for centre in position[[position.sum(axis=1).argmin(), 0, -1]]:
        distance = abs(position - centre).max(axis=1)
        near = distance <= reach
        inside = distance[near] <= 2 / params.grid
        matter = Matter.of({name: array[near] for name, array in before.items()}, params.grid)
        expected = evolve(matter, params, steps)
        for name, tolerance in ("position", 3e-7), ("velocity", 5e-5):
            error = after[name][near][inside] - getattr(expected, name)[inside]
            if not abs(error).max() < tolerance:
                return False
    return True


def _workload(name: str, grid: int, count: int, peer_rate: float | None = None) -> Workload:
    return Workload(
        f"{name}, {grid}³",
        0,
        {"grid": grid},
        _cube if name == "water" else _mixture,
        _is_right,
        "Taichi" if peer_rate else "",
        peer_rate,
        count=count,
        checked_steps=3,
        lead_in=200 * grid,  # a second, by when it has fallen, splashed and mixed
        on_software={"grid": grid // 6},
    )


WORKLOADS = [
    _workload("water", 64, 50_000, 5.2e8),
    _workload("water", 256, 4_000_000, 6.6e8),
    _workload("water", 101, 1_234_567),
    _workload("four materials", 128, 1_000_000),
]
