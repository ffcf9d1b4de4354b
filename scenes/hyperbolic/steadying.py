"""Runs hyperbolic/steady.glsl, which carries the window's picture along as the camera flies."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.device import Array, Device, Image, Size
from engine.shader import Shader

_FRAMES_CARRIED = 8


class Steadying:
    def __init__(self, device: Device, size: Size, most_shapes: int) -> None:
        self.size = size
        self._carried = device.image(size, "rgba32f")
        self._steadied = device.image(size, "rgba32f")
        self._nearness = device.ping_pong(size, "r32f")
        self._motions = device.buffer(64 * (most_shapes + 1))

    def carry(self, shader: Shader, given: Mapping[str, Any], motions: Array, samples: int) -> None:
        """After a move. `motions` ends with that of whatever stands still."""
        self._motions.write(np.swapaxes(motions, 1, 2).astype(np.float32))
        shader.carry(
            self.size,
            motions=self._motions,
            still_motion=len(motions) - 1,
            carried=self._carried,
            last_steadied=self._steadied,
            last_nearness=self._nearness.front,
            nearness=self._nearness.back,
            most_carried=float(_FRAMES_CARRIED * samples),
            **given,
        )
        self._nearness.swap()

    def blended(self, shader: Shader, given: Mapping[str, Any], samples: int) -> Image:
        shader.steady(
            self.size, carried=self._carried, steadied=self._steadied, samples=(0, samples), **given
        )
        return self._steadied
