"""A scene for curved space, and how a TOML scene gives one.

A position is a direction times the distance from the origin, so it means something at any
curvature. A rotation is of the frame that a boost carries there.
"""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from engine.errors import UserError
from engine.formats.files import about
from engine.formats.models import scene_builder
from engine.formats.models.model import BLACK, Light, Material, Vector
from engine.formats.models.scene_file import CameraTable, ObjectTable, read_scene_file
from engine.formats.models.scene_materials import build_materials

KINDS = "sphere", "plane", "horosphere", "tube", "box"
MAX_BODIES = 4096


@dataclass(frozen=True)
class Body:
    kind: str
    material: Material
    position: Vector = BLACK
    rotation: Vector = BLACK  # degrees about x, then y, then z
    radius: float = 1.0
    size: Vector = BLACK  # of a box: the distances between its opposite faces
    is_tiled: bool = False
    orbit: float = 0.0  # degrees a second about the scene's y axis
    spin: float = 0.0  # and about its own


@dataclass
class World:
    bodies: list[Body] = field(default_factory=list)
    lights: list[Light] = field(default_factory=list)
    camera: CameraTable | None = None
    curvature: float = -1.0
    environment: str | None = None
    environment_rotation: float = 0.0
    environment_strength: float = 1.0
    exposure: float | None = None
    warnings: list[str] = field(default_factory=list)


def read_world(path: Path) -> World:
    scene = read_scene_file(path)
    if not scene.objects:
        raise UserError("it has no [[objects]], and so nothing to draw")
    if max(len(scene.objects), len(scene.lights)) > MAX_BODIES:
        raise UserError(f"curved space holds at most {MAX_BODIES:,} objects, and as many lights")
    world = World(
        camera=scene.camera,
        curvature=-1.0 if scene.geometry == "hyperbolic" else 0.0,
        environment_rotation=scene.environment_rotation,
        environment_strength=scene.environment_strength,
        exposure=scene.exposure,
    )
    world.environment = scene_builder.environment_of(scene, path.parent, world.warnings)
    if scene.camera:
        with about("camera"):
            _check_camera(scene.camera)
    materials: dict[str | None, Material] = {None: Material()}
    materials.update(build_materials(scene, path.parent, world.warnings))
    for number, thing in enumerate(scene.objects, 1):
        with about(f"object {number}"):
            world.bodies.append(_body(thing, materials[thing.material]))
    for number, light in enumerate(scene.lights, 1):
        with about(f"light {number}"):
            if light.type != "point" or light.reach:
                raise UserError("curved space has only point lights, with no 'reach'")
            world.lights.append(scene_builder.light_of(light))
    return world


def _check_camera(camera: CameraTable) -> None:
    if camera.tilt or camera.swing or any(camera.shift) or camera.orthographic_height:
        raise UserError("in curved space it cannot tilt, swing, shift or be orthographic")
    if camera.position == camera.look_at:
        raise UserError("'look_at' must differ from 'position'")


def _body(thing: ObjectTable, material: Material) -> Body:
    if thing.shape is None:
        raise UserError("a mesh cannot be placed in curved space; use a 'shape'")
    sides = 2 if thing.shape == "quad" else 3
    width, height, depth = [*np.broadcast_to(thing.size, sides).tolist(), 0.0][:3]
    kind = "box" if thing.shape == "quad" else thing.shape
    return Body(
        kind,
        material,
        thing.position,
        thing.rotation,
        thing.radius,
        (width, height, depth),
        thing.tiled,
    )
