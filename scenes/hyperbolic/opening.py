"""Gets a run its world, and the settings that it opens with."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine.errors import UserError
from engine.formats.files import about
from engine.formats.models.model import WHITE, Texture
from engine.formats.models.scene_file import CameraTable
from engine.formats.models.world import World, read_world
from engine.formats.pictures import read_texels
from engine.params import Settings
from engine.scene import Start
from engine.tracing.provenance import file_of
from scenes.hyperbolic.honeycomb import Lattice
from scenes.hyperbolic.isometry import Isometry, boosts, lifted, points_at, positions_of
from scenes.hyperbolic.library import BUILDERS
from scenes.hyperbolic.params import Params

_BEHIND_ORIGIN = CameraTable(position=(0, 0, 0), look_at=(0, 0, -1), fov=70)


@dataclass(frozen=True)
class Subject:
    world: World | Lattice
    view: Settings | None = None
    path: Path | None = None


def complete(start: Start, params: Params, chosen: Settings, seed: int) -> Start:
    subject = start.content
    if not isinstance(subject, Subject):
        path = file_of(start)
        subject = (
            Subject(read_world(path), path=path) if path else Subject(*BUILDERS[params.scene](seed))
        )
    world, settings = subject.world, {"environment": "none", **(subject.view or {})}
    if isinstance(world, World):
        has_lamps = world.lights or any(max(body.material.emission) for body in world.bodies)
        settings |= {
            "curvature": world.curvature,
            "environment": world.environment or ("none" if has_lamps else "day"),
            "sky_rotation": (world.environment_rotation + 180) % 360 - 180,
            "sky_strength": world.environment_strength,
            "exposure": world.exposure or 0.0,
        }
        if subject.view is None:
            k = math.sqrt(-(params.curvature if "curvature" in chosen else world.curvature))
            settings |= _view_of(world.camera or _BEHIND_ORIGIN, k)
    return replace(
        start,
        content=subject,
        suggested=Params.checked(settings),
        warnings=world.warnings if isinstance(world, World) else (),
    )


def _view_of(camera: CameraTable, k: float) -> Settings:
    positions = np.array([camera.position, camera.look_at, camera.focus_point or camera.look_at])
    if k * abs(positions).max() > 100:
        raise UserError("camera: its positions are far too distant for this curvature")
    here, *others = points_at(positions, k)
    target, focus = positions_of((lifted(np.array(others), k) @ boosts(-here, k).T)[:, :3], k)
    back = -target / np.linalg.norm(target)
    right = np.cross(camera.up or (0, 1, 0), back)
    right = right / np.linalg.norm(right) if right.any() else np.cross((0, 0, -1), back)
    if not right.any():
        raise UserError("camera: 'up' must not lie along the line of sight")
    return {
        "position": camera.position,
        "angles": Isometry(here, np.array([right, np.cross(back, right), back]).T, k).angles(),
        "fov": min(max(camera.fov, 0.01), 175),
        "aperture": camera.aperture,
        "blades": camera.blades,
        "focus": min(max(float(-focus @ back), 1e-3), 1e4),
    }


def with_globe(world: World, picture: str) -> World:
    if picture == "none":
        return world
    number = next((n for n, body in enumerate(world.bodies) if body.kind == "sphere"), None)
    with about(picture):
        if number is None:
            raise UserError("there is no sphere to wrap it around")
        texture = Texture(read_texels(Path(picture)).as_colour, wrap=("repeat", "clamp"))
    bodies, sphere = list(world.bodies), world.bodies[number]
    if max(sphere.material.emission):
        material = replace(sphere.material, emission_map=texture)
    else:
        material = replace(sphere.material, colour=WHITE, colour_map=texture)
    bodies[number] = replace(sphere, material=material)
    return replace(world, bodies=bodies)
