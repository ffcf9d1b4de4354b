"""The path tracer demo."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pyglm import glm

from engine import progress
from engine.camera import Orbit
from engine.device import Image
from engine.errors import UserError
from engine.formats import models, pictures
from engine.glsl import Defines
from engine.params import SceneParams, Settings
from engine.scene import Arrays, Point, Pointer, Start, Workload
from engine.tracing.bvh import build_tree, builders
from engine.tracing.lens import Lens
from engine.tracing.tracer import Tracer
from scenes.pathtracer import controls, metering, opening, params
from scenes.pathtracer.extent import Extent
from scenes.pathtracer.geometry import FLOOR, Geometry
from scenes.pathtracer.lamps import Lamps
from scenes.pathtracer.library import SCENES
from scenes.pathtracer.staging import UPRIGHT, up_of

_FLOOR_RADIUS = 9  # in radii of the model, as is the gap that keeps the two from coinciding
_FLOOR_GAP = 2e-4
_FRAMING = "position", "look_at", "roll", "fov", "orthographic", "shift"


class PathTracer(Tracer):
    """Photographs of your own 3D models, through a lens that tilts and shifts."""

    name = "pathtracer"
    title = "Path tracer"
    Params = params.Params
    params: params.Params

    presets: ClassVar[Mapping[str, Settings]] = {
        name: {"scene": name} for name in sorted(SCENES, key=lambda name: name != "town")
    }
    groups = "Lens", "Light", "Picture", "Camera"
    actions = controls.ACTIONS
    held_keys = controls.HELD_KEYS
    pointer_help = controls.HELP
    escape_saves_and_quits = True
    suffixes = models.SUFFIXES
    attachments: ClassVar[Mapping[str, str]] = dict.fromkeys(pictures.READ_SUFFIXES, "environment")

    @classmethod
    def complete(cls, start: Start, params: SceneParams, chosen: Settings, seed: int) -> Start:
        assert isinstance(params, cls.Params)
        return opening.complete(start, params, chosen, seed)

    def setup(self, arrays: Arrays) -> None:
        self._check_camera()
        self.subject: opening.Subject = self.start.content
        self.extent: Extent = self.subject.survey.whole
        self.core: Extent = self.subject.survey.core
        super().setup(arrays)
        builders(self.device)

        def pack() -> tuple[Geometry, Lamps]:
            geometry = Geometry(self.subject.model, self.extent)
            return geometry, Lamps(geometry, self.subject.survey)

        geometry, lamps = progress.in_background("Packing the shapes", pack)
        self._upload(geometry, lamps)
        self.restore(arrays)

    def _upload(self, geometry: Geometry, lamps: Lamps) -> None:
        device = self.device
        tree = build_tree(device, geometry.boxes)
        order = geometry.visible[tree.order]
        self.triangles, self._lamp_radiance = geometry.triangles, lamps.radiance
        self._scenery = {
            "nodes": tree.nodes,
            "items_at_a_time": 2 if tree.depth > 2 else 24,
            "shapes": device.buffer_of(geometry.shapes.take(order, axis=0)),
            "vertices": device.buffer_of(geometry.vertices),
            "corners": device.buffer_of(geometry.corners),
            "floor_material": geometry.materials.numbers[FLOOR],
            **geometry.materials.upload(device),
            **lamps.upload(device, order),
        }
        self._features = {
            **geometry.materials.defines,
            "STACK_DEPTH": tree.stack_depth,
            "HAS_SPHERES": bool(geometry.model.spheres),
            "HAS_SHADING_NORMALS": geometry.has_normals
            or geometry.materials.defines["HAS_SHADING_NORMALS"],
            "HAS_VERTICES": len(geometry.vertices) > 0,
            "HAS_PUNCTUALS": len(lamps.punctuals) > 0,
        }

    def review(self, chosen: Settings) -> Settings:
        return {} if self.is_restored else metering.revise(self, chosen)

    def _check_camera(self) -> None:
        if not self.orbit.distance:
            raise UserError("position and look_at must differ")

    def adapt(self, changed: frozenset[str]) -> None:
        self._check_camera()
        super().adapt(changed)

    def defines(self) -> Defines:
        return {**super().defines(), **self._features, "HAS_FLOOR": self.params.floor}

    def source(self) -> tuple[Path | None, object]:
        path, model = self.subject.path, self.subject.model
        return path, (model.meshes, model.spheres, model.lights) if path else None

    @property
    def scale(self) -> float:
        return self.extent.scale

    def lamp_radiance(self) -> float:
        return self._lamp_radiance

    @property
    def orbit(self) -> Orbit:
        p = self.params
        up = up_of(p.up_axis)
        return Orbit(glm.dvec3(*p.position), glm.dvec3(*p.look_at), up, math.radians(p.roll))

    def lens(self) -> Lens:
        p, orbit = self.params, self.orbit
        focus_point = (glm.dvec3(*p.focus_point) - orbit.position) * orbit.frame() * self.scale
        parallel_at = orbit.distance * self.scale if p.orthographic else 0.0
        return Lens(
            p.fov,
            focus_point,
            p.aperture * self.scale,
            p.blades,
            p.tilt,
            p.swing,
            p.shift,
            parallel_at,
        )

    def space(self) -> Mapping[str, Any]:
        extent, core, upright = self.extent, self.core, UPRIGHT[self.params.up_axis]
        up = np.array(upright[1])
        foot = core.middle + up * ((core.bounds[0] - core.middle) @ up - _FLOOR_GAP * core.radius)
        turn = glm.dmat3(
            glm.rotate(glm.dmat4(1), math.radians(self.params.sky_rotation), glm.dvec3(0, 1, 0))
        )
        return self._scenery | {
            "camera_position": tuple(extent.to_shader(np.array(self.params.position)).tolist()),
            "camera_frame": sum(self.orbit.frame().to_tuple(), ()),
            "sky_frame": sum((upright * turn).to_tuple(), ()),
            "floor_disc": (
                *extent.to_shader(foot).tolist(),
                _FLOOR_RADIUS * core.radius * self.scale,
            ),
            "floor_normal": tuple(upright[1]),
        }

    def preview(self, target: Image) -> None:
        super().preview(target)
        if self.params.show_focus:
            self.mark_focus(target)

    def surface_under(self, pixel: Point) -> glm.dvec3 | None:
        (width, height), orbit = self.film.size, self.orbit
        column, row = map(math.floor, pixel)
        depth = (
            float(self.depths()[row, column]) if 0 <= column < width and 0 <= row < height else 0
        )
        if not depth:
            return None
        seen = self.lens().point_at((column + 0.5, row + 0.5), depth, self.film.size)
        return orbit.position + orbit.frame() * seen / self.scale

    def point(self, pointer: Pointer | None) -> Settings | None:
        return controls.navigate(self, pointer) if pointer else None

    def home(self) -> Settings:
        return {name: self.start.suggested[name] for name in _FRAMING}

    def useful_limits(self) -> Mapping[str, tuple[float, float]]:
        radius = self.core.radius
        return {
            **super().useful_limits(),
            **dict.fromkeys(("position", "look_at", "focus_point"), (-radius, radius)),
            "aperture": (0, self.orbit.distance / 8),
            "shift": (-1, 1),
            "fov": (2, 120),
            "blades": (0, 12),
            "camera": (0, len(self.subject.model.cameras)),
        }

    def readouts(self) -> Mapping[str, str]:
        return {"Triangles": f"{self.triangles:,}", **super().readouts()}

    def state(self) -> Arrays:
        counts = {"triangles": np.array(self.triangles), "bounds": self.extent.bounds}
        return {**super().state(), **counts}

    @classmethod
    def workloads(cls) -> Sequence[Workload]:
        from scenes.pathtracer.reference import WORKLOADS

        return WORKLOADS
