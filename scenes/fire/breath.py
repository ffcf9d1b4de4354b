"""The pointer drags the air along with it, and its right button blows."""

from typing import Any

from pyglm import glm

from engine.particles.scene import ParticleScene
from engine.scene import Pointer

_SPEED = 3.0
_FASTEST_SWEEP = 6.0
_SWEEP_KEPT = 0.8  # from one frame to the next
_SWEEP_GAIN = 24.0  # speed for each unit of length that the pointer moves in a frame


class Breath:
    def __init__(self) -> None:
        self._from = glm.dvec3()
        self._way = glm.dvec3(0, 0, 1)
        self._sweep = glm.dvec3()
        self._speed = 0.0

    def follow(self, pointer: Pointer | None, scene: ParticleScene) -> None:
        if pointer is None or pointer.held - {"right"}:  # the other buttons move the camera
            self._sweep, self._speed = glm.dvec3(), 0.0
            return
        self._way, moved = scene.sweep(pointer)
        sweep = _SWEEP_KEPT * self._sweep + _SWEEP_GAIN * moved
        self._sweep = sweep / max(glm.length(sweep) / _FASTEST_SWEEP, 1)
        self._from = scene.orbit.position
        self._speed = _SPEED if pointer.held else 0.0

    def uniforms(self) -> dict[str, Any]:
        return {
            "breath_from": tuple(self._from),
            "breath_way": tuple(self._way),
            "breath_sweep": tuple(self._sweep),
            "breath_speed": self._speed,
        }
