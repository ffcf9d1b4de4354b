"""Flight, in six degrees of freedom. Each control gives the settings to change."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from engine.params import Settings
from engine.scene import Action, HeldKey, Pointer

if TYPE_CHECKING:
    from scenes.hyperbolic import Hyperbolic

_DEGREES_PER_SECOND = 70.0
_SECONDS_PER_NOTCH = 0.25  # of flight
_SECONDS_PER_HEIGHT = 2.5  # of the picture, dragged
_X, _Y, _Z = np.eye(3)


def steer(scene: "Hyperbolic", pointer: Pointer) -> Settings | None:
    right, down = (pixels / pointer.picture[1] for pixels in pointer.moved)
    step, turn = -_Z * pointer.wheel * _SECONDS_PER_NOTCH, np.zeros(3)
    if pointer.drags("middle") or (pointer.drags("left") and pointer.shift):
        step += (down * _Y - right * _X) * _SECONDS_PER_HEIGHT
    elif pointer.drags("left"):
        turn = (down * _X + right * _Y) * scene.params.fov
    elif pointer.drags("right"):
        step += down * _Z * _SECONDS_PER_HEIGHT
        turn = right * _Z * 180
    return scene.fly(step * scene.params.speed, turn) if step.any() or turn.any() else None


def _move(way: np.ndarray, scene: "Hyperbolic", seconds: float) -> Settings:
    return scene.fly(way * scene.params.speed * seconds, np.zeros(3))


def _turn(axis: np.ndarray, scene: "Hyperbolic", seconds: float) -> Settings:
    return scene.fly(np.zeros(3), axis * _DEGREES_PER_SECOND * seconds)


HELD_KEYS = (
    HeldKey("W", "Fly forward", partial(_move, -_Z)),
    HeldKey("S", "Fly back", partial(_move, _Z)),
    HeldKey("A", "Fly left", partial(_move, -_X)),
    HeldKey("D", "Fly right", partial(_move, _X)),
    HeldKey("X", "Fly up", partial(_move, _Y)),
    HeldKey("Z", "Fly down", partial(_move, -_Y)),
    HeldKey("Q", "Roll left", partial(_turn, _Z)),
    HeldKey("E", "Roll right", partial(_turn, -_Z)),
    HeldKey("Left", "Turn left", partial(_turn, _Y)),
    HeldKey("Right", "Turn right", partial(_turn, -_Y)),
    HeldKey("Up", "Look up", partial(_turn, _X)),
    HeldKey("Down", "Look down", partial(_turn, -_X)),
)
ACTIONS = (
    Action("O", "Stop or start the orbits", lambda scene: {"orbits": not scene.params.orbits}),
    Action("I", "Show the Poincaré ball", lambda scene: {"inset": not scene.params.inset}),
    Action("N", "Denoise", lambda scene: {"denoise": not scene.params.denoise}),
)
HELP = {
    "Drag": "Look around",
    "Wheel": "Fly forward or back",
    "Right drag": "Fly and roll",
    "Middle or Shift + drag": "Slide",
}
