"""What the pointer and the keys do. Each gives the settings to change, if any."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyglm import glm

from engine.camera import ORBIT_HELP, ZOOM_PER_SECOND
from engine.errors import UserError
from engine.formats.vox.world import KINDS
from engine.params import Settings
from engine.scene import Action, HeldKey, Pointer
from engine.tracing.flat import LENS_ACTIONS
from scenes.voxels.params import LIGHTINGS, TOOLS, WIDEST_BRUSH

if TYPE_CHECKING:
    from scenes.voxels import Voxels

_DISTANCES = 0.5, 1e4
_TURN_PER_SECOND = 1.2  # radians
_CLICK_SLACK = 4  # pixels of the window, which a hand may move without meaning a drag


class Mouse:
    """Tells a click of the left button, which edits, from a drag, which orbits."""

    def __init__(self) -> None:
        self.is_dragging = False
        self._travel: float | None = None  # since the press

    def apply(self, scene: "Voxels", pointer: Pointer | None) -> Settings | None:
        travel, self._travel = self._travel, None
        if not pointer:
            return None
        if "left" in pointer.pressed:
            self._travel = 0.0
        elif travel is not None:
            travel += math.hypot(*pointer.moved) * scene.params.pixel_size
            if travel <= _CLICK_SLACK and "left" in pointer.held:
                self._travel = travel
            elif travel <= _CLICK_SLACK:
                scene.edit(pointer.pixel)
        self.is_dragging = self._travel is None and bool(pointer.held - {"right"})
        if "right" in pointer.pressed and (kind := scene.aim(pointer.pixel)[1]) > 0:
            return {"block": kind}
        if self._travel is not None:
            return None
        before = scene.orbit
        orbit = before.steered(pointer, scene.lens().film_height, _DISTANCES)
        return None if orbit is before else orbit.settings()


def _turning(key: str, label: str, around: int, upwards: int) -> HeldKey:
    def turn(scene: "Voxels", seconds: float) -> Settings:
        angle = _TURN_PER_SECOND * seconds
        return scene.orbit.turned(around * angle, upwards * angle).settings()

    return HeldKey(key, label, turn)


def _zoom(scene: "Voxels", seconds: float) -> Settings:
    return scene.orbit.zoomed(ZOOM_PER_SECOND**seconds, _DISTANCES).settings()


def _centre(scene: "Voxels") -> Settings:
    point = scene.surface_under(scene.pointer.pixel) if scene.pointer else None
    if point is None or glm.distance(point, scene.orbit.position) < _DISTANCES[0]:
        raise UserError("Point at a block, then press C to orbit it")
    return {"look_at": tuple(point)}


def _cycling(key: str, label: str, name: str, values: Sequence[int | str], by: int = 1) -> Action:
    def cycle(scene: "Voxels") -> Settings:
        return {name: values[(values.index(getattr(scene.params, name)) + by) % len(values)]}

    return Action(key, label, cycle)


def _brush(scene: "Voxels", by: int) -> Settings:
    width = scene.params.brush
    return {"brush": min(max(width + by * (1 + width // 8), 1), WIDEST_BRUSH)}


ACTIONS = (
    Action("Ctrl+Shift+Z", "Redo", lambda scene: scene.redo()),
    Action("Ctrl+Z", "Undo", lambda scene: scene.undo(), has_button=True),
    Action("Ctrl+Y", "Redo", lambda scene: scene.redo(), has_button=True),
    _cycling("T", "Next tool: remove, add or paint", "tool", TOOLS),
    _cycling("Q", "Previous kind of block", "block", range(1, KINDS), -1),
    _cycling("E", "Next kind of block", "block", range(1, KINDS)),
    Action("+", "Larger brush", lambda scene: _brush(scene, 1)),
    Action("-", "Smaller brush", lambda scene: _brush(scene, -1)),
    Action("C", "Orbit the block under the pointer", _centre),
    _cycling("L", "Next lighting: traced, quick or plain", "lighting", LIGHTINGS),
    *LENS_ACTIONS,
)
HELD_KEYS = (
    _turning("Left", "Go round to the left", -1, 0),
    _turning("Right", "Go round to the right", 1, 0),
    _turning("Up", "Go over", 0, 1),
    _turning("Down", "Go under", 0, -1),
    HeldKey("W", "Zoom in", _zoom),
    HeldKey("S", "Zoom out", lambda scene, seconds: _zoom(scene, -seconds)),
)
HELP = {
    "Click": "Remove, add or paint blocks",
    "Right click": "Choose that kind of block",
    **ORBIT_HELP,
    "Wheel": "Zoom",
}
