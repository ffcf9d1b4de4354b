"""Splits a sky into a sun and the rest, for the noise-free light of voxels/sketch.glsl."""

from functools import lru_cache
from typing import Any

import numpy as np
from pyglm import glm

from engine.device import Array

_ROWS = 64  # of the coarse map that the sky is reduced to
_SUN_CONTRAST = 4  # times the mean, from which light may be the sun's
_SUN_COSINE = np.cos(np.radians(20))  # about the brightest direction
_REBOUND = 0.45  # how bright the walls of a nook are beside open ones, fitted to traced pictures


def _coarse(light: Array) -> Array:
    for axis, count in enumerate((_ROWS, 2 * _ROWS)):
        starts = np.arange(count) * light.shape[axis] // count
        lengths = np.maximum(np.diff(starts, append=light.shape[axis]), 1)
        light = np.add.reduceat(light, starts, axis) / np.expand_dims(lengths, (1 - axis, 2))
    return light[..., :3].reshape(-1, 3)


class Daylight:
    def __init__(self, sky: Array) -> None:
        """`sky` is [height, width, 3 or more], laid out as in engine/tracing/skies.py."""
        down, around = (np.mgrid[:_ROWS, : 2 * _ROWS].reshape(2, -1) + 0.5) * np.pi / _ROWS
        level = np.sin(down)
        self._ways = np.stack([-level * np.sin(around), np.cos(down), level * np.cos(around)], -1)
        self._areas = level * (4 * np.pi / level.sum())
        light = _coarse(sky)
        brightness = light.mean(axis=1)
        self._ceiling = _SUN_CONTRAST * float(np.average(brightness, weights=self._areas))
        excess = np.maximum(brightness - self._ceiling, 0)
        excess *= self._ways @ self._ways[brightness.argmax()] > _SUN_COSINE
        sun = light * (excess / np.maximum(brightness, 1e-30))[:, None]
        self._sun, self._rest = self._areas @ sun, light - sun
        heading = (excess * self._areas) @ self._ways
        self._heading = glm.normalize(glm.dvec3(*heading)) if heading.any() else glm.dvec3(0, 1, 0)
        self.horizon = self._rest[abs(down - 0.45 * np.pi) < 0.1].mean(axis=0)
        self.uniforms = lru_cache(maxsize=1)(self._uniforms)

    def _uniforms(self, frame: tuple[float, ...], strength: float) -> dict[str, Any]:
        """`frame` takes the sky's directions to the world's."""
        turn = np.reshape(frame, (3, 3))
        ways = self._ways @ turn
        ahead, behind = (
            strength / np.pi * (np.maximum(side * ways, 0).T * self._areas) @ self._rest
            for side in (1, -1)
        )
        typical = (ahead + behind).mean(axis=0) / 2 + strength * self._sun / (4 * np.pi)
        values = {
            "sun_direction": np.array(self._heading) @ turn,
            "sun_irradiance": strength * self._sun,
            "ambient_ahead": ahead,
            "ambient_behind": behind,
            "rebound": _REBOUND * typical,
        }
        return {
            **{name: tuple(value.ravel().tolist()) for name, value in values.items()},
            "sky_ceiling": strength * self._ceiling,
            "faintest": float(typical.max()) / 50,
        }
