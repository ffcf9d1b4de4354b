"""Which of a file's channels are its picture, where OpenImageIO leaves that to its caller."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError

# TIFF's PhotometricInterpretation.
_WHITE_IS_ZERO, _BLACK_IS_ZERO, _PALETTE = 0, 1, 3


def _photometric(spec: Any) -> int:
    return int(spec.get_int_attribute("tiff:PhotometricInterpretation", -1))


def _has_raw_inks(spec: Any) -> bool:
    return bool(spec.get_string_attribute("tiff:ColorSpace") == "color separated")


def channels_of(spec: Any, format: str) -> list[int]:
    """The colours, then any alpha."""
    names = list(spec.channelnames)
    if format == "openexr" and (named := _by_name(names)):
        return named
    if _has_raw_inks(spec):
        if len(names) != 5 or not spec.get_int_attribute("tiff:UnassociatedAlpha"):
            raise UserError("its inks are not just CMYK, with or without straight alpha")
        return list(range(5))
    if _photometric(spec) == _PALETTE and spec.alpha_channel >= 0:
        raise UserError("it is a TIFF with both a palette and alpha; save it as RGBA")
    is_grey = len(names) < 3 or _photometric(spec) in (_WHITE_IS_ZERO, _BLACK_IS_ZERO)
    colours = 1 if is_grey else 3
    # A GIF's alpha has the wrong index.
    has_alpha = spec.alpha_channel == colours or names[colours:][:1] == ["A"]
    return list(range(colours + has_alpha))


def _by_name(names: list[str]) -> list[int]:
    """The layer without a name, or else a renderer's combined pass, or else the first in colour."""
    layers = dict.fromkeys("".join(name.rpartition(".")[:2]) for name in names)
    ranked = sorted(layers, key=lambda layer: (layer != "", not layer.endswith("Combined.")))
    for layer in ranked:
        for colours in ("RGB", "Y") if not layer and "X" not in names else ("RGB",):
            if all(layer + letter in names for letter in colours):
                return [
                    names.index(layer + each) for each in f"{colours}A" if layer + each in names
                ]
    return []


def without_inks(samples: NDArray[Any], spec: Any) -> NDArray[Any]:
    """OpenImageIO does this itself for CMYK without alpha, and for black ink of up to 8 bits."""
    if samples.dtype.kind != "u":
        return samples
    top = np.iinfo(samples.dtype).max
    if _has_raw_inks(spec):
        paper = top - samples[..., :4]
        rgb = paper[..., :3].astype(np.uint32) * paper[..., 3:] // top
        return np.dstack([rgb.astype(samples.dtype), samples[..., 4]])
    if _photometric(spec) == _WHITE_IS_ZERO and samples.itemsize > 1:
        samples[..., 0] = top - samples[..., 0]
    return samples
