"""Where glTF's nodes and their instances stand, and the cameras and lights that they carry."""

import math
from graphlib import CycleError, TopologicalSorter

import numpy as np

from engine.errors import UserError
from engine.formats.models.geometry import Array, check_positions, compose, lengths, unit, vector
from engine.formats.models.gltf import schema
from engine.formats.models.gltf.container import Container
from engine.formats.models.gltf.schema import pick
from engine.formats.models.materials import clamp
from engine.formats.models.model import Camera, Light

_AT_REST = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}


def arrange(document: schema.Document) -> tuple[Array, list[int]]:
    """Every node's world matrix, and the nodes of the default scene."""
    nodes = document.nodes
    order, parents = _parents_first(nodes)
    if document.scenes:
        shown = set(pick(document.scenes, document.scene or 0, "scene").nodes)
        for index in shown:
            pick(nodes, index, "node")
    else:
        shown = set(order)
    world = _local_matrices(nodes)
    for index in order:
        if index in parents:
            world[index] = world[parents[index]] @ world[index]
            if parents[index] in shown:
                shown.add(index)
    return world, sorted(shown)


def _parents_first(nodes: tuple[schema.Node, ...]) -> tuple[list[int], dict[int, int]]:
    children = {index: node.children for index, node in enumerate(nodes)}
    try:
        order = list(TopologicalSorter(children).static_order())[::-1]
    except CycleError as error:
        raise UserError(f"its nodes form a cycle, through node {error.args[1][0]}") from None
    parents: dict[int, int] = {}
    for index in order:
        for child in pick(nodes, index, "node").children:
            if parents.setdefault(child, index) != index:
                raise UserError(f"node {child} has more than one parent")
    return order, parents


def _local_matrices(nodes: tuple[schema.Node, ...]) -> Array:
    matrices = _matrices(
        np.reshape([node.translation for node in nodes], (-1, 3)),
        np.reshape([node.rotation for node in nodes], (-1, 4)),
        np.reshape([node.scale for node in nodes], (-1, 3)),
    )
    for index, node in enumerate(nodes):
        if node.matrix:
            matrices[index, :3] = np.reshape(node.matrix, (4, 4)).T[:3]
    return matrices


def _matrices(translations: Array, quaternions: Array, scales: Array) -> Array:
    x, y, z, w = unit(quaternions.astype(np.float64)).T
    halved = [
        [-y * y - z * z, x * y - z * w, x * z + y * w],
        [x * y + z * w, -x * x - z * z, y * z - x * w],
        [x * z - y * w, y * z + x * w, -x * x - y * y],
    ]
    return compose(translations, np.eye(3) + 2 * np.transpose(halved, (2, 0, 1)), scales)


def instance_count(container: Container, node: schema.Node) -> int:
    instancing = node.extensions.instancing
    if not instancing or not instancing.attributes:
        return 1
    return container.count(next(iter(instancing.attributes.values())))


def instance_matrices(container: Container, node: schema.Node, world: Array) -> Array:
    instancing = node.extensions.instancing
    if not instancing or not instancing.attributes.keys() & _AT_REST:
        return world[None]
    parts = [
        container.accessor(instancing.attributes[name], name, [len(rest)])
        if name in instancing.attributes
        else None
        for name, rest in _AT_REST.items()
    ]
    count = instance_count(container, node)
    if any(part is not None and len(part) != count for part in parts):
        raise UserError("a node's instance attributes differ in length")
    translations, quaternions, scales = (
        np.broadcast_to(rest, (count, len(rest))) if part is None else part
        for part, rest in zip(parts, _AT_REST.values(), strict=True)
    )
    return np.asarray(world @ _matrices(translations, quaternions, scales))


def camera_at(camera: schema.Camera, world: Array) -> Camera:
    check_positions(world[:3, 3])
    direction = unit(-world[:3, 2])
    up = unit(np.cross(np.cross(direction, unit(world[:3, 1])), direction))
    if not lengths(up):
        raise UserError("its node is scaled to nothing")
    pose = vector(world[:3, 3]), vector(direction), vector(up)
    if camera.perspective and 0 < camera.perspective.yfov < math.pi:
        return Camera(*pose, fov=math.degrees(camera.perspective.yfov))
    if camera.orthographic and (height := clamp(2 * abs(camera.orthographic.ymag))):
        return Camera(*pose, orthographic_height=height)
    raise UserError("it has no valid field of view")


def light_at(light: schema.Light, world: Array) -> Light:
    check_positions(world[:3, 3])
    direction = unit(-world[:3, 2])
    red, green, blue = (clamp(clamp(part) * light.intensity) for part in light.color)
    outer = clamp(math.degrees(light.spot.outer_cone_angle), 0.0, 90.0)
    return Light(
        light.type,
        (red, green, blue),
        vector(world[:3, 3]),
        vector(direction) if direction.any() else Light.direction,
        cone=(clamp(math.degrees(light.spot.inner_cone_angle), 0.0, outer), outer),
        reach=clamp(light.range) or None,
    )
