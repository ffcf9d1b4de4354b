"""The cycle of births: what the scene and the shader must agree on."""

import math
from typing import Any

import numpy as np

from engine.device import Array

PERIOD = 256.0  # seconds after which the noise repeats, and the clock can wrap round
SPARK_LIFETIMES = 2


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


def first_ages(count: int, seed: int) -> Array:
    """As `first_age` in the shader."""
    turns = (np.arange(count) * 2654435769 + pcg_hash(seed % 2**32)) % 2**32
    return np.asarray((turns >> 8) / 2**24, np.float32)


def per_jet(count: int, jets: float) -> int:
    return math.ceil(count / jets)


def cell_strides(count: int, tallness: float) -> tuple[int, int]:
    """Any two Fibonacci numbers in a row span a cell of the lattice. These give the squarest."""
    return fibonacci_pair(0.42 * math.sqrt(count * tallness))


def fibonacci_pair(least: float) -> tuple[int, int]:
    """The first Fibonacci number from `least` up, and the next."""
    low, high = 1, 2
    while low < least:
        low, high = high, low + high
    return low, high
