"""The fire's step in plain NumPy, which the tests and the benchmarks check the shader against."""

from typing import Any

import numpy as np

from engine.device import Array
from engine.scene import Arrays, Frames, Workload
from scenes.fire import cycle
from scenes.fire.cycle import pcg_hash
from scenes.fire.sources import SOURCES

NAMES = "position", "temperature", "velocity", "age", "cooling"


def _lattice_vector(key: Array) -> Array:
    return np.asarray((pcg_hash(key)[..., None] >> np.array([0, 10, 20]) & 1023) / 512 - 1)


def vector_noise(points: Array) -> tuple[Array, Array]:
    """The three fields as [N, field], and their derivatives as [N, axis, field]."""
    base, f = np.floor(points).astype(np.int64), points % 1
    blend, slope = f**3 * (6 * f * f - 15 * f + 10), 30 * (f * (f - 1)) ** 2
    values, derivatives = np.zeros(points.shape), np.zeros((*points.shape, 3))
    for corner in map(np.array, np.ndindex(2, 2, 2)):
        vector = _lattice_vector(((base + corner) & 255) @ [1, 1 << 8, 1 << 16])
        weights = np.where(corner, blend, 1 - blend)
        others = np.roll(weights, 1, axis=1) * np.roll(weights, 2, axis=1)
        values += weights.prod(axis=1, keepdims=True) * vector
        derivatives += ((2 * corner - 1) * slope * others)[..., None] * vector[:, None]
    return values, derivatives


def curl_noise(points: Array) -> Array:
    derivatives = vector_noise(points)[1]
    return np.asarray(np.cross(np.eye(3), derivatives).sum(axis=1))


def _on_circle(turns: Array) -> Array:
    """On the ground."""
    return np.stack([np.cos(2 * np.pi * turns), 0 * turns, np.sin(2 * np.pi * turns)], axis=1)


def _seeded(points: Array, seed: int) -> Array:
    return np.asarray(points + (pcg_hash(seed) >> np.array([0, 8, 16]) & 255) / 4)


def _born(ids: Array, time: Array, step: int, params: Any, count: int, seed: int) -> Arrays:
    burner, up = SOURCES[params.source].burner, np.array([0, 1, 0])
    state = pcg_hash(ids + pcg_hash(step + pcg_hash(seed)))
    is_spark, rim = ids < cycle.spark_count(params, count), cycle.per_jet(count, burner.jets)
    jet, around = np.divmod(np.where(is_spark, state % count, ids), rim)
    outwards = np.sqrt(jet / burner.jets)
    radius = burner.jet_radius * (1 + burner.jet_nesting * (np.sqrt((jet + 1) / burner.jets) - 1))
    offset = radius[:, None] * _on_circle(around / rim)
    place = burner.bed_radius * outwards[:, None] * _on_circle(jet * 0.381966) + offset
    broad, fine = (
        vector_noise(_seeded(scale * place[:, [0, 2, 1]], seed) + np.outer(time, [0, 0, rate]))[0]
        for scale, rate in ((8, 4), (26, 5))
    )
    fuel = burner.raggedness * (broad + 0.45 * fine)
    velocity = burner.jet_flare * offset + np.outer(burner.jet_speed * (1 + 0.4 * fuel[:, 2]), up)
    cooling = np.exp(0.45 * outwards**2) * (0.55 + 0.45 * np.exp(-1.4 * fuel[:, 0]))
    return {
        "position": place + burner.bed_height * up + 0.02 * fuel[:, ::-1],
        "temperature": 1 + 0.04 * fuel[:, 2],
        "velocity": velocity + np.outer(is_spark, [1.3, 0.8, 1.3]) * _lattice_vector(state + 1),
        "cooling": np.where(is_spark, 0.2 + 0.8 * (pcg_hash(state) >> 8) / 2**24, cooling),
    }


def _turbulence(position: Array, time: float, seed: int) -> Array:
    stretch = np.array([1, 1.4, 1])
    points = _seeded(4 * position / stretch, seed)
    eddies = (1, 1, (0, 2, 0)), (0.75, 2.3, (1, 6, 0)), (0.4, 5.1, (0, 15, 2))
    flows = [
        speed * curl_noise(scale * points - time * np.array(drift))
        for speed, scale, drift in eddies
    ]
    return np.asarray(stretch * sum(flows))


def evolve(before: Arrays, ids: Array, params: Any, steps: int, seed: int = 0) -> Arrays:
    """The particles `ids` of a whole state, some steps after step 0, with no pointer."""
    p = {name: before[name][ids].astype(np.float64) for name in NAMES}
    p["age"] = p["age"].astype(np.float32)  # its rounding decides the step of a birth
    count = len(before["age"])
    is_spark = ids < cycle.spark_count(params, count)
    lifetime = params.lifetime * np.where(is_spark, cycle.SPARK_LIFETIMES, 1)
    time = float(before.get("clock", 0))
    for step in range(steps):
        time = (time + params.dt) % cycle.PERIOD
        due = (p["age"] >= 0).astype(np.float32)
        p["age"] += np.array(cycle.ageing(params), np.float32)[is_spark.astype(int)]
        new = p["age"] >= due
        p["age"][new] -= due[new]
        seconds = np.where(new, p["age"] * lifetime, params.dt)
        born = _born(ids[new], time - seconds[new], step, params, count, seed)
        for name, values in born.items():
            p[name][new] = values

        h = seconds[:, None]
        inwards = -p["position"] * np.outer(~is_spark, [1, 0, 1])
        inwards /= 1 + 6 * np.linalg.norm(inwards, axis=1, keepdims=True)
        lift = params.draught * inwards + [0, params.buoyancy, 0]
        gust = 1 + np.cos(2 * np.pi * time * np.array([0.375, 1.15625])) @ [0.25, 0.15]
        push = p["temperature"].clip(max=2)[:, None] * lift
        air = SOURCES[params.source].burner.wind_share * params.wind * gust
        push[:, 0] += params.drag * air
        p["velocity"] = (p["velocity"] + h * push) / (1 + h * params.drag)
        unrest = params.turbulence * np.interp(abs(p["age"]), [0, 1 / 3], [0.3, 1])[:, None]
        p["position"] += h * (p["velocity"] + unrest * _turbulence(p["position"], time, seed))
        p["temperature"] *= np.exp(-seconds * params.cooling * p["cooling"] * (1 + 0.2 * abs(air)))
    return p


def _cloud(random: np.random.Generator, count: int) -> Arrays:
    return {
        "position": random.uniform([-0.3, 0, -0.3], [0.3, 1, 0.3], (count, 3)).astype(np.float32),
        "temperature": random.random(count, np.float32),
        "velocity": random.uniform(-1, 1, (count, 3)).astype(np.float32),
        "age": cycle.first_ages(count, seed=0),  # so that it turns into the window's own fire
        "cooling": random.uniform(0.5, 2, count).astype(np.float32),
    }


def _is_right(params: Any, before: Arrays, after: Arrays, steps: int) -> bool:
    ids = np.unique(np.linspace(0, len(before["age"]) - 1, 4096).astype(np.int64))
    expected = evolve(before, ids, params, steps)
    return all(np.allclose(after[name][ids], expected[name], rtol=0, atol=1e-3) for name in NAMES)


def _campfire(count: int) -> Workload:
    return Workload(
        "campfire", 1920, {"scenery": True, "sparks": 200}, _cloud, _is_right,
        frames=Frames(16 / 9, 1, lambda scene: {}), count=count,
        checked_steps=8,  # the flow is chaotic, and magnifies rounding
        lead_in=160,  # by when every particle of the cloud has been born again
    )  # fmt: skip


WORKLOADS = [_campfire(count) for count in (1 << 22, 65_536, 1_000_003)]
