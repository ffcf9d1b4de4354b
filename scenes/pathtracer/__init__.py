"""The path tracer demo."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pyglm import glm

from engine import progress
from engine.camera import as_uniform
from engine.formats import models, pictures
from engine.glsl import Defines
from engine.params import SceneParams, Settings
from engine.scene import Arrays, Pointer, Start, Workload
from engine.tracing.bvh import build_tree, builders
from engine.tracing.flat import LENS_ACTIONS, FlatTracer
from scenes.pathtracer import controls, metering, opening, params
from scenes.pathtracer.extent import Extent
from scenes.pathtracer.geometry import FLOOR, Geometry
from scenes.pathtracer.lamps import Lamps
from scenes.pathtracer.library import SCENES
from scenes.pathtracer.staging import UPRIGHT, up_of

_FLOOR_RADIUS = 9  # in radii of the model, as is the gap that keeps the two from coinciding
_FLOOR_GAP = 2e-4


class PathTracer(FlatTracer):
    """Photographs of your own 3D models, through a lens that tilts and shifts."""

    name = "pathtracer"
    title = "Path tracer"
    Params = params.Params
    params: params.Params

    presets: ClassVar[Mapping[str, Settings]] = {
        name: {"scene": name} for name in sorted(SCENES, key=lambda name: name != "town")
    }
    groups = "Lens", "Light", "Picture", "Camera"
    actions = LENS_ACTIONS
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
    def up(self) -> glm.dvec3:
        return up_of(self.params.up_axis)

    def space(self) -> Mapping[str, Any]:
        extent, core, upright = self.extent, self.core, UPRIGHT[self.params.up_axis]
        up = np.array(upright[1])
        foot = core.middle + up * ((core.bounds[0] - core.middle) @ up - _FLOOR_GAP * core.radius)
        return self._scenery | {
            "camera_position": tuple(extent.to_shader(np.array(self.params.position)).tolist()),
            "camera_frame": as_uniform(self.orbit.frame()),
            "sky_frame": as_uniform(upright * self.sky_turn),
            "floor_disc": (
                *extent.to_shader(foot).tolist(),
                _FLOOR_RADIUS * core.radius * self.scale,
            ),
            "floor_normal": tuple(upright[1]),
        }

    def point(self, pointer: Pointer | None) -> Settings | None:
        return controls.navigate(self, pointer) if pointer else None

    def useful_limits(self) -> Mapping[str, tuple[float, float]]:
        radius = self.core.radius
        return {
            **super().useful_limits(),
            **dict.fromkeys(("position", "look_at", "focus_point"), (-radius, radius)),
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
