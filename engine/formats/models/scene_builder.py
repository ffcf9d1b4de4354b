"""Builds a TOML scene in Euclidean space."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from engine.errors import UserError
from engine.formats.files import about
from engine.formats.models import read_model
from engine.formats.models.geometry import (
    Array,
    check_positions,
    check_triangle_count,
    compose,
    lengths,
    placed,
    rotations_of,
    unit,
    vector,
)
from engine.formats.models.materials import clamp, warning_about
from engine.formats.models.model import Camera, Light, Material, Mesh, Model, Sphere
from engine.formats.models.references import locate
from engine.formats.models.scene_file import (
    CameraTable,
    LightTable,
    ObjectTable,
    SceneFile,
    read_scene_file,
)
from engine.formats.models.scene_materials import build_materials, linear_colour
from engine.progress import report

MAX_LIGHTS = 100_000

_PLAIN = Material()
_Z_UP_TO_Y_UP = np.array([(1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)])
_X, _Y, _Z = np.eye(3)
# Each side's right and up, as seen from outside.
_BOX_SIDES = ((_X, _Y), (-_Z, _Y), (-_X, _Y), (_Z, _Y), (_X, -_Z), (_X, _Z))
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


def read(path: Path) -> Model:
    scene = read_scene_file(path)
    if scene.geometry != "euclidean":
        raise UserError("it is set in hyperbolic space, so open it with the hyperbolic demo")
    if not scene.objects:
        raise UserError("it has no [[objects]], and so nothing to draw")
    model = Model(
        environment_rotation=scene.environment_rotation,
        environment_strength=scene.environment_strength,
        exposure=scene.exposure,
    )
    if scene.camera:
        with about("camera"):
            model.cameras.append(_camera(scene.camera))
    for number, light in enumerate(scene.lights, 1):
        with about(f"light {number}"):
            model.lights.append(light_of(light))
    model.environment = environment_of(scene, path.parent, model.warnings)
    _add_objects(model, scene, path.parent)
    return model


def environment_of(scene: SceneFile, folder: Path, warnings: list[str]) -> str | None:
    if scene.environment and re.search(r"[./\\]", scene.environment):  # a path, not a name
        with warning_about(f"environment {scene.environment}", warnings):
            return str(locate(folder, scene.environment))
        return None
    return scene.environment.lower() if scene.environment else None


def _add_objects(model: Model, scene: SceneFile, folder: Path) -> None:
    materials: dict[str | None, Material] = {}
    materials.update(build_materials(scene, folder, model.warnings))
    sources: dict[Path | str | None, Model] = {"quad": _sides(1, 0.0), "box": _sides(6, 0.5)}
    copies: dict[tuple[Path | str | None, str | None], list[ObjectTable]] = defaultdict(list)
    triangles, lights = 0, len(model.lights)
    for thing in scene.objects:
        if thing.shape == "sphere":
            material = materials.get(thing.material, _PLAIN)
            model.spheres.append(Sphere(thing.position, thing.radius, material))
            continue
        if thing.shape and thing.shape not in sources:
            raise UserError(f"only the hyperbolic demo draws a {thing.shape}, at any curvature")
        key: Path | str | None = thing.shape
        if thing.file is not None:
            with about(thing.file):
                key = locate(folder, thing.file)
                if key.suffix.lower() == ".toml":
                    raise UserError("a scene cannot hold another scene")
                if key not in sources:
                    sources[key] = read_model(key)
                    model.warnings += [f"{thing.file}: {text}" for text in sources[key].warnings]
        copies[key, thing.material].append(thing)
        triangles += sum(len(mesh.faces) for mesh in sources[key].meshes)
        lights += len(sources[key].lights)
        check_triangle_count(triangles)
        if lights > MAX_LIGHTS:
            raise UserError(f"it has more than the limit of {MAX_LIGHTS:,} lights")

    for done, ((key, name), things) in enumerate(copies.items()):
        report("Placing objects", done / len(copies))
        source, matrices = sources[key], _matrices(things)
        if source.up_axis == "z":
            matrices = matrices @ _Z_UP_TO_Y_UP
        for mesh in source.meshes:
            if name is not None:
                mesh = replace(mesh, material=materials[name], colours=None)
            model.meshes.append(placed(mesh, matrices))
        model.lights += [_moved(light, matrix) for light in source.lights for matrix in matrices]


def _sides(count: int, distance: float) -> Model:
    """The first sides of a unit box, each `distance` from the origin and covered by a whole map."""
    corners = [
        _SQUARE @ (right, up) + distance * np.cross(right, up) for right, up in _BOX_SIDES[:count]
    ]
    faces = 4 * np.arange(count)[:, None, None] + ((0, 1, 2), (0, 2, 3))
    uvs = np.tile(_SQUARE * (1, -1) + 0.5, (count, 1))
    return Model([Mesh(np.concatenate(corners), faces.reshape(-1, 3), _PLAIN, uvs=(uvs,))])


def _matrices(things: list[ObjectTable]) -> Array:
    scales = []
    for thing in things:
        scale = thing.size if thing.shape else thing.scale
        scales.append((*scale, 1.0)[:3] if isinstance(scale, tuple) else (scale,) * 3)
    rotations = rotations_of([thing.rotation for thing in things])
    # Rounding makes right angles exact, so that walls meet without a crack.
    positions = np.array([thing.position for thing in things])
    return compose(positions, rotations.round(15), np.array(scales))


def _moved(light: Light, matrix: Array) -> Light:
    """A file's light in its new place, where it lights that file as brightly as before."""
    linear = matrix[:3, :3]
    position, direction = linear @ light.position + matrix[:3, 3], unit(linear @ light.direction)
    check_positions(position)
    scale = 1.0 if light.kind == "directional" else float(np.cbrt(abs(np.linalg.det(linear))))
    red, green, blue = (clamp(part * scale**2) for part in light.intensity)
    return replace(
        light,
        intensity=(red, green, blue),
        position=vector(position),
        direction=vector(direction) if direction.any() else light.direction,
        reach=clamp((light.reach or 0) * scale) or None,
    )


def _camera(table: CameraTable) -> Camera:
    offset = np.subtract(table.look_at, table.position)
    direction = unit(offset)
    if not direction.any():
        raise UserError("'look_at' must differ from 'position'")
    if table.blades in (1, 2):
        raise UserError("'blades' must be 3 or more, or 0 for a round aperture")
    is_vertical = not direction[[0, 2]].any()
    up = unit(np.array(table.up or (-_Z if is_vertical else _Y)))
    if not unit(np.cross(direction, up)).any():
        raise UserError("'up' must not lie along the line of sight")
    return Camera(
        table.position,
        vector(direction),
        vector(up),
        distance=float(lengths(offset)),
        fov=table.fov,
        orthographic_height=table.orthographic_height,
        aperture=table.aperture,
        blades=table.blades,
        focus_point=table.focus_point,
        tilt=table.tilt,
        swing=table.swing,
        shift=table.shift,
    )


def light_of(table: LightTable) -> Light:
    if table.direction and table.look_at:
        raise UserError("give either 'direction' or 'look_at'")
    if table.look_at:
        direction = unit(np.subtract(table.look_at, table.position))
    else:
        direction = unit(np.array(table.direction or -_Y))
    if not direction.any():
        raise UserError("it points nowhere")
    if table.inner_angle > table.angle:
        raise UserError("'inner_angle' must not be more than 'angle'")
    red, green, blue = map(clamp, linear_colour(table.colour, table.intensity))
    return Light(
        cast(Any, table.type),  # the scene file has checked it
        (red, green, blue),
        table.position,
        vector(direction),
        cone=(table.inner_angle, table.angle),
        reach=table.reach,
    )
