"""The base of demos on a flat grid, which the pointer pans, zooms and paints."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

from engine.camera import PlaneView
from engine.scene import Point, Pointer, Scene


@dataclass(frozen=True)
class Stroke:
    """The pointer's move in one frame with the button held, in cells."""

    start: Point
    end: Point
    is_first: bool = False
    shift: bool = False

    @property
    def segment(self) -> tuple[float, float, float, float]:
        return *self.start, *self.end


class GridScene(Scene):
    view_help: ClassVar[Mapping[str, str]] = {
        "Right or middle drag": "Pan",
        "Wheel": "Zoom about the pointer",
    }

    view: PlaneView
    _last_point: Point | None = None

    @abstractmethod
    def stroke(self, stroke: Stroke) -> None: ...

    def point(self, pointer: Pointer | None) -> None:
        start, self._last_point = self._last_point, None
        if pointer is None:
            return
        if pointer.drags("right") or pointer.drags("middle"):
            self.view.pan(pointer.moved, pointer.picture)
        self.view.follow_wheel(pointer)

        point = self.view.point_at(pointer.pixel, pointer.picture)
        is_first = "left" in pointer.pressed
        if start := point if is_first else start:
            self.stroke(Stroke(start, point, is_first, pointer.shift))
            self._last_point = point if "left" in pointer.held else None

    def home(self) -> None:
        self.view.home()

    def inherit_view(self, old: Self, is_same_run: bool = False) -> None:
        if is_same_run or (old.view.grid, old.view.subject) == (self.view.grid, self.view.subject):
            self.view = old.view

    def readouts(self) -> Mapping[str, str]:
        width, height = self.view.grid
        return {"Grid": f"{width} x {height}"}
