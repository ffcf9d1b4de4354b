"""The settings that a model opens with: its own camera and lights, or else ones made to suit it."""

import math

import numpy as np
from pyglm import glm

from engine.camera import Orbit
from engine.device import Array
from engine.errors import UserError
from engine.formats.models.geometry import vector
from engine.formats.models.model import Camera, Mesh, Model
from engine.params import Settings, Value
from scenes.pathtracer.extent import Extent, Survey
from scenes.pathtracer.params import Params

# Each takes directions with y up to those of a model with this axis up.
UPRIGHT = {"y": glm.dmat3(1), "z": glm.dmat3(1, 0, 0, 0, 0, 1, 0, -1, 0)}

_FOV = 30.0
_FILLED = 0.86  # of the picture's height, at most
_AROUND, _ABOVE = math.radians(28), math.radians(14)
_FLAT = 0.15  # a model this thin, against its width, is seen more nearly face on
_LEAST_GLOW = 0.015  # that can light a scene unaided


def up_of(axis: str) -> glm.dvec3:
    return glm.dvec3(UPRIGHT[axis][1])


def suggest(model: Model, survey: Survey, chosen: Settings) -> Settings:
    """`chosen` are settings that will win over these, and that these should go with."""
    up_axis = str(chosen.get("up_axis", model.up_axis))
    number = chosen.get("camera", min(len(model.cameras), 1))
    assert isinstance(number, int)
    if number > len(model.cameras):
        raise UserError(f"there is no camera {number}: it has {len(model.cameras) or 'none'}")

    extent = survey.core
    has_lamps = _glow(model, extent) > _LEAST_GLOW
    is_room = has_lamps and not model.cameras and _is_hollow(model, extent)
    # Headlamps are no reason to put out the studio's lights. A camera shows a scene set up whole.
    is_self_lit = is_room or (has_lamps and bool(model.cameras))
    is_self_lit |= any(max(light.intensity) > 0 for light in model.lights)
    environment = model.environment or ("none" if is_self_lit else "studio")
    camera = model.cameras[number - 1] if number else _framing(model, extent, up_axis, is_room)
    settings = _settings_of(camera, extent, up_axis)
    if "look_at" in chosen and camera.focus_point is None:
        settings["focus_point"] = chosen["look_at"]
    is_staged = not (model.environment or model.cameras or is_self_lit or survey.has_ground)
    settings |= {
        "camera": number,
        "up_axis": up_axis,
        "environment": environment,
        "sky_rotation": (model.environment_rotation + 180) % 360 - 180,
        "sky_strength": model.environment_strength,
        "exposure": model.exposure or 0.0,
        "floor": is_staged and chosen.get("environment", environment) == "studio",
    }
    return Params.checked(settings)


def _settings_of(camera: Camera, extent: Extent, up_axis: str) -> dict[str, Value]:
    position, direction = glm.dvec3(*camera.position), glm.dvec3(*camera.direction)
    distance = camera.distance or _distance_to_subject(camera, extent)
    if height := camera.orthographic_height:  # its frame is kept as an angle, which has limits
        distance = min(max(distance, height / 10), height * 1000)
    orbit = Orbit(position, position + distance * direction, up_of(up_axis))
    right, up, _ = glm.dvec3(*camera.up) * orbit.frame()
    fov = camera.fov
    if camera.orthographic_height:
        fov = math.degrees(2 * math.atan(camera.orthographic_height / 2 / distance))
    return {
        "position": tuple(orbit.position),
        "look_at": tuple(orbit.target),
        "roll": round(math.degrees(math.atan2(right, up)), 6) + 0.0,
        "fov": min(max(fov, 0.01), 175),
        "orthographic": bool(camera.orthographic_height),
        "focus_point": camera.focus_point or tuple(orbit.target),
        **{
            name: getattr(camera, name) for name in ("aperture", "blades", "tilt", "swing", "shift")
        },
    }


def _distance_to_subject(camera: Camera, extent: Extent) -> float:
    """For a camera that names no point to orbit: the middle depth of what is ahead of it."""
    offsets = extent.points - camera.position
    depths = offsets @ camera.direction
    ahead = depths[depths > np.linalg.norm(offsets, axis=1) / 2]
    return float(np.median(ahead)) if len(ahead) else extent.radius


def _framing(model: Model, extent: Extent, up_axis: str, is_room: bool) -> Camera:
    """From the front right and a little above, as near as shows all of it in a square picture."""
    upright = UPRIGHT[up_axis]
    size = abs(np.diff(extent.bounds, axis=0)[0] @ np.array(upright))
    around, above = (0.0, 0.0) if is_room else (_AROUND, _ABOVE)
    if size.min() < _FLAT * np.median(size):
        around, above = [(math.pi / 2 - 0.2, 0.15), (0.2, 0.9), (0.2, 0.15)][size.argmin()]
        if _shown_side(model) @ np.array(upright)[:, size.argmin()] < 0:
            around, above = (around, -above) if size.argmin() == 1 else (around + math.pi, above)
    middle = glm.dvec3(*extent.middle)
    frame = (
        Orbit(middle + upright[2] * extent.radius, middle, up_of(up_axis))
        .turned(around, above)
        .frame()
    )

    # The sample of points may have missed the extremes, so each is also pushed out to the bounds.
    points = extent.points - extent.middle
    points = points * _ratio(np.diff(extent.bounds, axis=0)[0] / 2, abs(points).max(axis=0))
    seen = points @ np.array(frame)
    slope = _FILLED * math.tan(math.radians(_FOV) / 2)
    # The planes of the view's four sides, each moved in until it touches.
    highs = (seen[:, :2] - slope * seen[:, 2:]).max(axis=0)
    lows = (seen[:, :2] + slope * seen[:, 2:]).min(axis=0)
    distance = max(float((highs - lows).max()) / (2 * slope), extent.radius / 2)
    right, up = (highs + lows) / 2
    position = middle + frame * glm.dvec3(right, up, -distance)
    _, upwards, forward = np.array(frame).T
    return Camera(vector(np.array(position)), vector(forward), vector(upwards), distance, _FOV)


def _ratio(whole: Array, part: Array) -> Array:
    return np.asarray(np.divide(whole, part, out=np.ones(3), where=part > 0))


def _area_vectors(mesh: Mesh) -> Array:
    a, b, c = mesh.positions[mesh.faces.T].astype(np.float64)
    return np.cross(b - a, c - a) / 2


def _shown_side(model: Model) -> Array:
    """The way that a flat model faces, if it can be seen from one side only."""
    if not all(mesh.material.hides_back for mesh in model.meshes):
        return np.zeros(3)
    vectors = np.concatenate([np.zeros((1, 3)), *map(_area_vectors, model.meshes)])
    total = vectors.sum(axis=0)
    return np.asarray(total * (abs(total) > abs(vectors).sum(axis=0) / 2))


def _glow(model: Model, extent: Extent) -> float:
    """Roughly the radiance that its lamps would give the walls of a room of its size.

    Screens and indicators are left out: they glow dimly, or through a map.
    """
    power = sum(
        max(each.material.emission) * 4 * math.pi * each.radius**2 for each in model.spheres
    )
    for mesh in model.meshes:
        if max(mesh.material.emission) > 1 and not mesh.material.emission_map:
            power += max(mesh.material.emission) * np.linalg.norm(_area_vectors(mesh), axis=1).sum()
    return power / (8 * extent.radius**2)


def _is_hollow(model: Model, extent: Extent) -> bool:
    """Whether its surfaces face inwards, on the whole, as a room's do."""
    volume = sum(4 * math.pi * each.radius**3 for each in model.spheres)
    for mesh in model.meshes:
        volume += (_area_vectors(mesh) * (mesh.positions[mesh.faces[:, 0]] - extent.middle)).sum()
    return volume < -(extent.radius**3) / 4
