"""The cycle of births: what the scene and the shader must agree on."""

from typing import Any

import numpy as np

from engine.device import Array

PERIOD = 256.0  # seconds after which the noise repeats, and the clock can wrap round
SPARK_LIFETIMES = 2.0


def spark_count(params: Any, count: int) -> int:
    return int(min(params.sparks, count // 64))


def ageing(params: Any) -> tuple[float, float]:
    """The share of a life that a step takes, for gas and for a spark."""
    return params.dt / params.lifetime, params.dt / params.lifetime / SPARK_LIFETIMES


def pcg_hash(values: Array | int) -> Array:
    """As in lib/random.glsl."""
    state = (np.asarray(values, np.int64) % 2**32 * 747796405 + 2891336453) % 2**32
    word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737 % 2**32
    return np.asarray((word >> 22) ^ word)


def slots(ids: Array, seed: int) -> Array:
    """Each particle's place on the burner and its first age, as [2, N]. See `slot_of`."""
    turns = (np.outer([3242174889, 2447445414], ids) + pcg_hash(seed % 2**32)) % 2**32
    return np.asarray((turns >> 8) / 2**24, np.float32)
