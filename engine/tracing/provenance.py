"""A tracer's state names its file rather than holding it, with a checksum to notice edits."""

import zlib
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engine.errors import UserError
from engine.scene import Start


def file_of(start: Start) -> Path | None:
    """The file that was opened, or that an opened state was made from."""
    if isinstance(start.content, Path):
        return start.content
    if "model" not in start.arrays:
        return None
    path = Path(str(start.arrays["model"]))
    if not path.is_file():
        raise UserError(f"its model, {path}: there is no such file")
    return path


def checksum(thing: Any, known: dict[int, int] | None = None) -> int:
    """Of arrays and plain values, in any lists and dataclasses. `known` spares shared arrays."""
    known = {} if known is None else known
    if isinstance(thing, np.ndarray):
        if id(thing) not in known:
            known[id(thing)] = zlib.crc32(np.ascontiguousarray(thing).data)
        return known[id(thing)]
    if is_dataclass(thing):
        thing = list(vars(thing).values())
    if isinstance(thing, list | tuple):
        thing = [checksum(part, known) for part in thing]
    return zlib.crc32(str(thing).encode())
