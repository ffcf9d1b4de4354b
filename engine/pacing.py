"""Gives a picture that takes many frames its share of each."""

import time

from engine.scene import Scene

_FRAME_SECONDS = {False: 0.012, True: 0.07}  # by whether the device is software
_PIECES = 4  # to a frame, so that one that takes longer than foreseen does little harm
_LEAST_EFFORT = 1 << 20


class Pacer:
    """Learns how much effort fits in a piece of a frame, on this device and in this place."""

    def __init__(self) -> None:
        self._effort = _LEAST_EFFORT

    def refine(self, scene: Scene) -> None:
        allowed = _FRAME_SECONDS[scene.device.is_software]
        deadline = time.perf_counter() + allowed
        while (began := time.perf_counter()) < deadline and (spent := scene.refine(self._effort)):
            scene.device.finish()
            if 2 * spent >= self._effort:  # a smaller piece says little
                headroom = allowed / _PIECES / (time.perf_counter() - began)
                self._effort = max(int(self._effort * min(headroom, 2)), _LEAST_EFFORT)
