"""3D models and scenes: glTF, OBJ, PLY, STL and TOML, told apart by suffix."""

from importlib import import_module
from pathlib import Path

import numpy as np

from engine.errors import UserError
from engine.formats.models.model import Model
from engine.progress import report

__all__ = ["SUFFIXES", "Model", "read_model"]

# Each reader is imported when first needed, which keeps start-up quick.
_READERS = {
    ".gltf": "gltf",
    ".glb": "gltf",
    ".obj": "obj",
    ".ply": "ply",
    ".stl": "stl",
    ".toml": "scene_builder",
}
SUFFIXES = tuple(_READERS)


def read_model(path: Path) -> Model:
    suffix = path.suffix.lower()
    if suffix not in _READERS:
        raise UserError(f"it is not a model: the suffix must be one of {', '.join(SUFFIXES)}")
    report(f"Reading {path.name}")
    reader = import_module(f"{__name__}.{_READERS[suffix]}")
    try:
        with np.errstate(all="ignore"):  # the readers check their results for overflow and NaN
            model: Model = reader.read(path)
    except MemoryError:
        raise UserError("there is not enough memory to read it") from None
    if not model.meshes and not model.spheres:
        raise UserError("it has no triangles")
    model.warnings = list(dict.fromkeys(model.warnings))
    return model
