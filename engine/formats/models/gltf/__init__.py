"""Reads glTF 2.0 and GLB: the default scene, flattened into world space."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.errors import UserError
from engine.formats.files import about
from engine.formats.models.geometry import Array, check_triangle_count, placed
from engine.formats.models.gltf import nodes, schema
from engine.formats.models.gltf.container import Container
from engine.formats.models.gltf.primitives import Vertices, joint_matrices, triangle_count
from engine.formats.models.gltf.schema import pick
from engine.formats.models.gltf.surfaces import read_surfaces
from engine.formats.models.materials import warning_about
from engine.formats.models.model import Mesh, Model
from engine.progress import report


class _Pose(NamedTuple):
    """Nodes that agree on these are copies of one shape."""

    mesh: int
    weights: tuple[float, ...]
    skin: int | None


def read(path: Path) -> Model:
    container = Container(path)
    document = container.document
    world, shown = nodes.arrange(document)
    model = Model()
    unknown = set(document.extensions_used) - schema.SUPPORTED_EXTENSIONS
    if looks := sorted(name for name in unknown if name.startswith("KHR_materials_")):
        model.warnings.append(f"materials are shown without {', '.join(looks)}")
    model.meshes = _meshes(container, world, shown, model.warnings)
    for index in shown:
        node = document.nodes[index]
        if node.camera is not None:
            camera = pick(document.cameras, node.camera, "camera")
            with warning_about(f"camera {node.camera}", model.warnings):
                model.cameras.append(nodes.camera_at(camera, world[index]))
        if use := node.extensions.light:
            light = pick(document.extensions.punctual.lights, use.light, "light")
            model.lights.append(nodes.light_at(light, world[index]))
    return model


def _meshes(
    container: Container, world: Array, shown: list[int], warnings: list[str]
) -> list[Mesh]:
    document = container.document

    @cache
    def drawn_parts(mesh: int) -> tuple[list[schema.Primitive], int]:
        """The primitives that have triangles, and how many they have in all."""
        primitives = pick(document.meshes, mesh, "mesh").primitives
        drawn = [primitive for primitive in primitives if triangle_count(container, primitive)]
        return drawn, sum(triangle_count(container, primitive) for primitive in drawn)

    poses: dict[_Pose, list[int]] = defaultdict(list)
    total = 0
    for index in shown:
        node = document.nodes[index]
        if node.mesh is None:
            continue
        if triangles := drawn_parts(node.mesh)[1] * nodes.instance_count(container, node):
            total += triangles
            weights = node.weights or document.meshes[node.mesh].weights
            poses[_Pose(node.mesh, weights, node.skin)].append(index)
    check_triangle_count(total)
    if not total and any(document.nodes[index].mesh is not None for index in shown):
        raise UserError("it has no triangles; points and lines are not drawn")

    used = (part.material for pose in poses for part in drawn_parts(pose.mesh)[0])
    surfaces = read_surfaces(container, dict.fromkeys(used), warnings)
    meshes, done = [], 0
    for pose, users in poses.items():
        with about(f"mesh {pose.mesh}"):
            copies = np.concatenate(
                [nodes.instance_matrices(container, document.nodes[i], world[i]) for i in users]
            )
            joints = None
            if pose.skin is not None:
                joints = joint_matrices(container, pick(document.skins, pose.skin, "skin"), world)
            for primitive in drawn_parts(pose.mesh)[0]:
                report("Reading meshes", min(done / total, 1.0))
                vertices = Vertices(container, primitive)
                done += len(vertices.faces) * len(copies)
                check_triangle_count(done)  # Draco data may hold more than was declared
                if not len(vertices.faces):
                    continue
                is_skinned = joints is not None and vertices.has_skin
                surface = surfaces[primitive.material]
                mesh = vertices.mesh(surface, pose.weights, joints if is_skinned else None)
                # A skin's joints alone say where it stands.
                meshes.append(placed(mesh, np.eye(4)[None] if is_skinned else copies))
    return meshes
