"""Reads a MagicaVoxel file."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine import progress
from engine.errors import UserError
from engine.formats.files import check_size, read_bytes
from engine.formats.vox import palette
from engine.formats.vox.assembly import GAP, Model, assemble, model_of, spelled
from engine.formats.vox.chunks import HEADER, MODEL_SIDE, Attributes, Chunk, chunks_of, damaged
from engine.formats.vox.graph import Z_UP_TO_Y_UP, Graph, Instance
from engine.formats.vox.world import KINDS, MOST_CELLS, VoxelWorld

MOST_DESCRIPTION_BYTES = 16 << 20  # of what is parsed a field at a time, which is all but voxels
MOST_MODELS = 1 << 16
MOST_BYTES = 4 * MOST_CELLS + MOST_DESCRIPTION_BYTES
_ANIMATED = "it is an animation, and only its first frame is shown"


def load_vox(path: Path) -> VoxelWorld:
    """A full world takes 4 bytes a cell, which is more than other files are allowed."""
    return read_vox(read_bytes(path, MOST_BYTES))


def read_vox(data: bytes) -> VoxelWorld:
    check_size(len(data), MOST_BYTES)
    contents = _Contents()
    contents.read(data)
    kinds = palette.palette_of(contents.colours, contents.materials)
    instances, warnings = contents.instances()
    voxels, more_warnings = assemble(contents.models, instances, contents.graph.world_size)
    clouds = [kind for kind, material in contents.materials.items() if palette.is_cloud(material)]
    shown = (contents.models[number] for number in {number for number, _ in instances})
    if clouds and any(np.isin(model.voxels[:, 3], clouds).any() for model in shown):
        warnings.append("its cloud materials are drawn as half-clear blocks")
    return VoxelWorld(voxels, kinds, (*warnings, *more_warnings))


@dataclass
class _Contents:
    models: list[Model] = field(default_factory=list)
    colours: NDArray[np.uint8] = field(default_factory=palette.default_colours)
    materials: dict[int, Attributes] = field(default_factory=dict)
    graph: Graph = field(default_factory=Graph)
    are_models_frames: bool = False
    size: tuple[int, ...] | None = None  # of the model whose voxels come next

    def read(self, data: bytes) -> None:
        # IMAP is not among these: it only orders the editor's swatches, not what voxels refer to.
        readers = {
            "PACK": self._read_pack,
            "SIZE": self._read_size,
            "XYZI": self._read_voxels,
            "RGBA": self._read_colours,
            "MATL": self._read_material,
            "MATT": self._read_material,
            "nTRN": self.graph.add_transform,
            "nGRP": self.graph.add_group,
            "nSHP": self.graph.add_shape,
            "LAYR": self.graph.add_layer,
        }
        description = 0
        for chunk in chunks_of(data):
            is_parsed = chunk.tag in readers and chunk.tag != "XYZI"
            description += HEADER.size + is_parsed * len(chunk.unread)
            if description > MOST_DESCRIPTION_BYTES:
                limit = MOST_DESCRIPTION_BYTES >> 20
                raise UserError(f"apart from voxels, it holds more than the limit of {limit} MiB")
            if chunk.tag in readers:
                readers[chunk.tag](chunk)
        self._check_no_model_is_begun()
        if not self.models:
            raise UserError("it holds no models")

    def _check_no_model_is_begun(self) -> None:
        if self.size:
            raise damaged("a model has a size but no XYZI chunk")

    def _read_pack(self, _: Chunk) -> None:
        self.are_models_frames = True

    def _read_size(self, chunk: Chunk) -> None:
        self._check_no_model_is_begun()
        self.size = chunk.unpack("<3I")
        if max(self.size) > MODEL_SIDE:
            size = spelled(self.size)
            raise UserError(f"a model is {size}, and the format's limit is {MODEL_SIDE} a side")

    def _read_voxels(self, chunk: Chunk) -> None:
        if not self.size:
            raise damaged("a model has voxels but no SIZE chunk")
        if len(self.models) == MOST_MODELS:
            raise UserError(f"it has more than the limit of {MOST_MODELS:,} models")
        progress.report("Reading the models")
        voxels = np.frombuffer(chunk.take(4 * chunk.count()), np.uint8).reshape(-1, 4)
        self.models.append(model_of(self.size, voxels))
        self.size = None

    def _read_colours(self, chunk: Chunk) -> None:
        self.colours = palette.read_colours(chunk)

    def _read_material(self, chunk: Chunk) -> None:
        kind = chunk.integer()
        material = chunk.attributes() if chunk.tag == "MATL" else palette.read_old_material(chunk)
        if 0 <= kind <= KINDS:  # some versions count from 0, and others from 1
            self.materials[kind % KINDS] = material

    def instances(self) -> tuple[list[Instance], list[str]]:
        """What is shown, and warnings of what is not."""
        if not self.graph.nodes:
            return self._without_graph()
        instances, hidden = self.graph.instances()
        if not instances:
            raise UserError("all of its objects are hidden" if hidden else "its scene is empty")
        for number, _ in instances:
            if not 0 <= number < len(self.models):
                raise damaged(f"its scene graph needs model {number}, which is missing")
        warnings = [_ANIMATED] if self.graph.is_animated else []
        if hidden:
            warnings.append(f"hidden objects are left out, and would not be saved: {hidden:,}")
        return instances, warnings

    def _without_graph(self) -> tuple[list[Instance], list[str]]:
        if len(self.models) == 1:
            return [(0, Z_UP_TO_Y_UP)], []
        if self.are_models_frames:
            return [(0, Z_UP_TO_Y_UP)], [_ANIMATED]
        instances, left = [], 0
        for number, model in enumerate(self.models):
            width, _, height = model.size
            place = Z_UP_TO_Y_UP.copy()
            place[:2, 3] = left + width // 2, height // 2
            instances.append((number, place))
            left += width + GAP
        return instances, [f"its {len(instances):,} models have no places, so they stand in a row"]
