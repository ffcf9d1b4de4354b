"""The Mandelbrot set demo."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from engine import progress
from engine.camera import ZOOM_KEYS
from engine.device import Image, Size
from engine.formats.locations import is_location
from engine.formats.state import grids
from engine.glsl import Defines
from engine.params import Cost, SceneParams, Settings
from engine.scene import DEFAULT_SIZE, Action, Arrays, Point, Pointer, Scene, Start, Workload
from engine.shader import Shader
from scenes.mandelbrot import methods, opening, reference
from scenes.mandelbrot.params import MOST_ITERATIONS, MandelbrotParams
from scenes.mandelbrot.picture import Picture
from scenes.mandelbrot.pilot import Pilot
from scenes.mandelbrot.places import PLACES
from scenes.mandelbrot.references import References
from scenes.mandelbrot.sampler import Sampler
from scenes.mandelbrot.view import View

# In iterations, for one launch that no window waits on: far inside a driver's watchdog.
_UNHURRIED_EFFORT = {False: 1 << 34, True: 1 << 28}  # by whether the device is software
_JULIA_LIMIT = 600
_JULIA_SHARE = 0.36  # of the picture's shorter side


class Mandelbrot(Scene):
    """The Mandelbrot set, from the whole of it down to a width of 1e-1000 and beyond."""

    name = "mandelbrot"
    title = "Mandelbrot set"
    Params = MandelbrotParams
    params: MandelbrotParams
    presets: ClassVar[Mapping[str, Settings]] = PLACES
    groups = ("Location", "Colour", "Picture", "Orientation")
    actions = (
        Action("Z", "Zoom here from the whole set", lambda s: s.pilot.dive(s.view), True),
        Action("M", "Find the nearest minibrot", lambda scene: scene.seek_minibrot(), True),
        Action("J", "Julia set on or off", lambda scene: {"julia": not scene.params.julia}),
    )
    held_keys = ZOOM_KEYS
    view_help: ClassVar[Mapping[str, str]] = {"Drag": "Pan", "Wheel": "Zoom about the pointer"}
    unit = "pixels"
    state_names = frozenset({"iterations"})
    suffixes = (".kfr",)
    export_suffix = ".kfr"
    is_still = True

    @classmethod
    def claims(cls, path: Path) -> bool:
        return super().claims(path) or opening.is_fraktaler_3(path)

    @classmethod
    def claims_text(cls, text: str) -> bool:
        return is_location(text)

    @classmethod
    def parse(cls, data: bytes) -> Start:
        return opening.start_from(data)

    @classmethod
    def complete(cls, start: Start, params: SceneParams, chosen: Settings, seed: int) -> Start:
        return replace(start, content=None) if "width" in chosen else start

    def export(self) -> str:
        method = self._sampler.method  # copying does not wait for an orbit
        limit = method.limit if method else methods.limit_for(self.view, self.params.max_iterations)
        return opening.text_of(self.view, self.params, limit)

    def write(self, path: Path) -> None:
        text = opening.text_of(self.view, self.params, self._method().limit)
        path.write_text(text, encoding="utf-8", newline="\r\n")  # as Kalles Fraktaler needs

    def setup(self, arrays: Arrays) -> None:
        self._saved_size = DEFAULT_SIZE
        if arrays:
            height, width = grids(arrays, "iterations", limits=(-1, MOST_ITERATIONS))[0].shape
            self._saved_size = width, height
        self.pilot = Pilot()
        self._references = References(self.device)
        self._sampler = Sampler(self.device, (1, 1))
        self._picture = Picture(self.device)
        self._is_slow = self.device.is_software  # so the window wants sketches first
        self._pointed_at: Point | None = None
        self._fit(self._saved_size)

    def resize(self, size: Size) -> None:
        if size != self.view.size:
            self._fit(size)

    def _fit(self, size: Size) -> None:
        self.start, self.params = opening.fitted(self.start, self.params, size)
        self.view = View.of(self.params, size)
        self._look_again()

    def picture_size(self, window: Size | None) -> Size:
        return window or self._saved_size

    def adapt(self, changed: frozenset[str]) -> None:
        if any(self.params.declared()[name].cost is Cost.CLEAR for name in changed):
            self.view = View.of(self.params, self.view.size)
            self.pilot.notice(self.view)
            self._look_again()
        self._picture.repaint()

    def _look_again(self) -> None:
        self._sampler.forget()
        self._picture.repaint()
        self._is_new = True

    def defines(self) -> Defines:
        return methods.defines_for(is_perturbed=False)

    @classmethod
    def defines_to_check(cls) -> Sequence[Defines]:
        return [methods.defines_for(is_perturbed) for is_perturbed in (False, True)]

    def _method(self) -> methods.Method:
        if self._sampler.method:
            return self._sampler.method
        view, wanted, orbit = self.view, self.params.max_iterations, None
        if methods.needs_reference(view, wanted):
            orbit = self._references.exact(view, methods.longest_orbit(wanted))
        return methods.Method.of(view, wanted, orbit)

    def _begin(self, method: methods.Method, with_sketches: bool) -> None:
        if self._sampler.size != self.view.size:
            self._sampler = Sampler(self.device, self.view.size)
        defines = methods.defines_for(is_perturbed=method.reference is not None)
        shader = Shader(self.device, self.shader_path(), defines, self.params)
        self._sampler.begin(self.view, method, shader, with_sketches)

    def _finish(self, samples: int) -> None:
        if not self._sampler.method:
            self._begin(self._method(), with_sketches=False)
        while self._sampler.advance(_UNHURRIED_EFFORT[self.device.is_software], samples):
            progress.report(self.title, max(self._sampler.finished, 0) / samples)

    def step(self, count: int) -> None:
        for _ in range(count):
            self._look_again()
            self._finish(samples=1)

    def preview_step(self, count: int) -> None:
        """Nothing moves, and `refine` does the work."""

    def refine(self, effort: int) -> int:
        if not self._sampler.method:
            view, wanted, reference = self.view, self.params.max_iterations, None
            if methods.needs_reference(view, wanted):
                most = methods.longest_orbit(wanted)
                if not (reference := self._references.at_hand(view, most, self.pilot.destination)):
                    return 0
            self._begin(methods.Method.of(view, wanted, reference), with_sketches=self._is_slow)
        return self._sampler.advance(effort, self.params.samples)

    def draw(self, target: Image) -> None:
        self._finish(self.params.samples)
        self._show(target)

    def _show(self, target: Image) -> None:
        self._picture.update(self.shader, self.view, self._sampler, self.params.samples)
        self._picture.present(self.shader, target)

    def preview(self, target: Image) -> None:
        if self._is_new:
            self._is_slow, self._is_new = self._sampler.finished < 1, False
        if self._sampler.finished >= 0 and self._sampler.method:
            self.pilot.clear_width = self.view.width
        self._show(target)
        if self.params.julia:
            self._draw_julia(target)

    def _draw_julia(self, target: Image) -> None:
        view, side = self.view, max(round(_JULIA_SHARE * min(target.size)), 1)
        point = view.moved(view.from_centre(self._pointed_at)) if self._pointed_at else view
        margin = side // 20
        self.shader.draw_julia(
            (side, side), picture=target, inset=(margin, target.size[1] - side - margin, side),
            julia_point=(float(point.re), float(point.im)), **methods.limit_uniforms(_JULIA_LIMIT),
        )  # fmt: skip

    def point(self, pointer: Pointer | None) -> Settings | None:
        self._pointed_at = pointer.pixel if pointer else None
        view = self.view.steered(pointer) if pointer else self.view
        return None if view is self.view else view.settings()

    def zoom(self, factor: float) -> Settings:
        return self.view.zoomed(factor).settings()

    def home(self) -> Settings:
        """Where it was opened, or else the whole set."""
        declared = self.params.declared().values()
        plain = {each.name: each.default for each in declared if each.is_automatic}
        return plain | dict(self.start.suggested)

    def seek_minibrot(self) -> Settings | None:
        centre = self.view.size[0] / 2, self.view.size[1] / 2
        most = methods.longest_orbit(self.params.max_iterations)
        return self.pilot.seek_minibrot(self.view, self._pointed_at or centre, most)

    def tick(self, seconds: float) -> Settings | None:
        return self.pilot.fly(self.view, seconds, self.params)

    def useful_limits(self) -> Mapping[str, tuple[float, float]]:
        return {"max_iterations": (0, 10_000_000), "density": (0.02, 10), "zoom_speed": (0.1, 30)}

    def readouts(self) -> Mapping[str, str]:
        method, samples = self._sampler.method, self.params.samples
        if not method:
            return {"Method": "waiting for the reference orbit", "Iterations": "", "Samples": ""}
        how = "direct"
        if method.reference:
            how = f"perturbing an orbit of {method.reference.orbit.length:,}"
        return {
            "Method": self.pilot.task or how,
            "Iterations": f"up to {method.limit:,}",
            "Samples": f"{min(max(self._sampler.finished, 0), samples)} of {samples}",
        }

    def state(self) -> Arrays:
        self._finish(samples=1)
        return {"iterations": self._sampler.layers[0].counts.read()[..., 0].view(np.int32)}

    @property
    def work_per_step(self) -> int:
        return self.view.size[0] * self.view.size[1]

    @property
    def showcase_steps(self) -> int:
        return 1

    @classmethod
    def workloads(cls) -> Sequence[Workload]:
        return reference.WORKLOADS
