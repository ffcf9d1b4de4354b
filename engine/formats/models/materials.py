"""What the readers' materials share: defaults, ranges, and the decoding of their pictures."""

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.formats.files import about
from engine.formats.models.model import WHITE, Material
from engine.formats.models.references import locate
from engine.formats.pictures import Texels, read_texels, srgb_to_linear
from engine.progress import report

Key = TypeVar("Key")

CLAY = Material(colour=(0.2, 0.24, 0.29), specular=1.0, roughness=0.45)
PAINTED = Material(colour=WHITE)  # for a surface that brings its own colours
COLOUR_MAPS = ("colour_map", "emission_map", "specular_colour_map")  # the sRGB ones
MAX_IOR = 100.0
MAX_TEXTURE_BYTES = 8 << 30

_HUGE = 1e18  # its square still fits a 32-bit float
RANGES = {
    "colour": (0.0, 1.0),
    "metallic": (0.0, 1.0),
    "roughness": (0.0, 1.0),
    "specular": (0.0, 1.0),
    "specular_colour": (0.0, 1e4),
    "ior": (1.0, MAX_IOR),
    "transmission": (0.0, 1.0),
    "absorption": (0.0, _HUGE),
    "emission": (0.0, _HUGE),
    "alpha": (0.0, 1.0),
    "alpha_cutoff": (0.0, _HUGE),
    "normal_scale": (-1e4, 1e4),
}


class Picture(NamedTuple):
    name: str  # for a warning
    find: Callable[[], Path | bytes]


def picture_file(folder: Path, name: str) -> Picture:
    return Picture(name, partial(locate, folder, name))


def clamp(value: float, low: float = 0.0, high: float = _HUGE) -> float:
    return min(float(value), high) if value >= low else low  # NaN fails the comparison


def clamped(material: Material) -> Material:
    changes: dict[str, Any] = {}
    for name, limits in RANGES.items():
        value = getattr(material, name)
        is_vector = isinstance(value, tuple)
        changes[name] = (
            tuple(clamp(part, *limits) for part in value) if is_vector else clamp(value, *limits)
        )
    return replace(material, **changes)


def vertex_colours(srgb: NDArray[Any]) -> NDArray[np.float32]:
    """Opaque linear colours, from sRGB ones between 0 and 1."""
    colours = np.ones((len(srgb), 4), np.float32)
    colours[:, :3] = srgb_to_linear(srgb.astype(np.float32))
    return colours


def texels_for(slot: str, texels: Texels) -> NDArray[np.uint8]:
    return texels.as_colour if slot in COLOUR_MAPS else texels.as_data


def decode_pictures(pictures: Mapping[Key, Picture], warnings: list[str]) -> dict[Key, Texels]:
    """Decode each picture once, in parallel. One that cannot be read is left out, and named."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))
    jobs: dict[Path | bytes, Future[Texels]] = {}

    def start(picture: Picture) -> Future[Texels]:
        source = picture.find()
        if source not in jobs:
            jobs[source] = pool.submit(read_texels, source)
        return jobs[source]

    try:
        started = {}
        for key, picture in pictures.items():
            with warning_about(f"texture {picture.name}", warnings):
                started[key] = start(picture)
        decoded = {}
        sizes: dict[Future[Texels], int] = {}
        for done, (key, job) in enumerate(started.items()):
            report("Decoding textures", done / len(started))
            with warning_about(f"texture {pictures[key].name}", warnings):
                decoded[key] = job.result()
                sizes[job] = decoded[key].as_data.nbytes
            if sum(sizes.values()) > MAX_TEXTURE_BYTES:
                raise UserError(f"its textures pass the limit of {MAX_TEXTURE_BYTES >> 30} GiB")
        return decoded
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def warning_about(name: str, warnings: list[str]) -> Iterator[None]:
    """Carry on without a part that cannot be read."""
    try:
        with about(name):
            yield
    except UserError as error:
        warnings.append(str(error))
