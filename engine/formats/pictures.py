"""Reads the common picture formats, and writes PNG, JPEG and EXR."""

import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.formats.files import replacing

SUFFIXES = (".png", ".jpg", ".jpeg", ".exr")
READ_SUFFIXES = (*SUFFIXES, ".hdr", ".pfm", ".tif", ".tiff", ".webp", ".tga", ".bmp", ".gif")
MAX_SIDE = 1 << 16
MAX_PIXELS = 1 << 29

_MAX_CHANNELS = 64
_LAYER_CHANNELS = {"normal": "XYZ", "depth": "Z"}
# For each EXIF orientation: whether to transpose, then the step along rows and along columns.
_TURNS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


class Texels(NamedTuple):
    """uint8 [height, width, 4] with straight alpha. Both are one array, unless made from floats."""

    as_colour: NDArray[np.uint8]  # sRGB
    as_data: NDArray[np.uint8]


class _Stored(NamedTuple):
    colour: NDArray[Any]  # [height, width, 1 or 3], as uint8, uint16 or float32
    alpha: NDArray[Any] | None
    is_premultiplied: bool
    orientation: int


def srgb_to_linear(coded: NDArray[Any]) -> NDArray[Any]:
    curve = ((np.abs(coded) + 0.055) / 1.055) ** 2.4
    return np.asarray(np.where(coded <= 0.04045, coded / 12.92, curve))


def linear_to_srgb(light: NDArray[Any]) -> NDArray[Any]:
    curve = 1.055 * np.abs(light) ** (1 / 2.4) - 0.055
    return np.asarray(np.where(light <= 0.0031308, light * 12.92, curve))


def read_light(path: Path) -> NDArray[np.float32]:
    """Linear RGB as [height, width, 3], upright, finite and not negative. Clear parts are dark."""
    colour, alpha, is_premultiplied, orientation = _decode(path)
    if colour.dtype.kind == "f":
        light = np.fmax(colour, 0)  # which also takes NaN to 0
        if (is_infinite := np.isinf(light)).any():
            light[is_infinite] = light.max(initial=0, where=~is_infinite)
    else:
        top = np.iinfo(colour.dtype).max
        light = srgb_to_linear(np.arange(top + 1) / top).astype(np.float32)[colour]
        if alpha is not None and not is_premultiplied:
            light *= alpha[..., None] / np.float32(top)
    is_transposed, row_step, column_step = _TURNS.get(orientation, (False, 1, 1))
    light = (light.swapaxes(0, 1) if is_transposed else light)[::row_step, ::column_step]
    return np.ascontiguousarray(light if light.shape[2] == 3 else light.repeat(3, 2), np.float32)


def read_texels(source: Path | bytes) -> Texels:
    """A texture as it is stored, whatever its EXIF orientation or colour profile says."""
    if isinstance(source, bytes):
        with tempfile.TemporaryDirectory() as folder:  # OpenImageIO's binding reads only files
            path = Path(folder, "embedded.png")  # it tells other formats by their content
            path.write_bytes(source)
            return read_texels(path)
    colour, alpha, is_premultiplied, _ = _decode(source)
    is_light = colour.dtype.kind == "f"
    if alpha is not None and is_premultiplied:
        with np.errstate(all="ignore"):
            colour = np.where(alpha[..., None] > 0, colour / alpha[..., None], 0)
    as_data = _rgba_bytes(colour, alpha)
    if is_light:
        return Texels(_rgba_bytes(linear_to_srgb(colour.clip(0, 1)), alpha), as_data)
    return Texels(as_data, as_data)


def _rgba_bytes(colour: NDArray[Any], alpha: NDArray[Any] | None) -> NDArray[np.uint8]:
    rgba = np.empty((*colour.shape[:2], 4), np.uint8)
    for channel in range(3):  # several times faster than copying three bytes at a time
        rgba[..., channel] = _to_bytes(colour[..., channel % colour.shape[2]])
    rgba[..., 3] = 255 if alpha is None else _to_bytes(alpha)
    return rgba


def _to_bytes(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype == np.uint8:
        return values
    unit = values / np.float32(65535) if values.dtype == np.uint16 else np.fmax(values, 0)
    return np.asarray(np.minimum(unit, 1) * 255 + 0.5, np.uint8)


def _decode(path: Path) -> _Stored:
    import OpenImageIO  # slow to import, and many runs never need it

    if not path.is_file():
        raise UserError("it is not a regular file" if path.exists() else "there is no such file")
    hints = OpenImageIO.ImageSpec()
    hints.attribute("oiio:UnassociatedAlpha", 1)
    hints.attribute("oiio:reorient", 0)
    try:
        file = OpenImageIO.ImageInput.open(str(path), hints)
    except TypeError:
        raise UserError("its path is not valid Unicode; rename it") from None
    if file is None:
        _discard_error(OpenImageIO)
        raise UserError("it is not a picture that can be read, or it is damaged")
    try:
        spec = file.spec()
        _check_dimensions(spec.width, spec.height, spec.depth, spec.nchannels)
        stored = str(spec.format)
        wanted = "uint8" if stored == "uint8" else "uint16" if "int" in stored else "float"
        pixels = file.read_image(0, 0, 0, min(spec.nchannels, 4), wanted)
        if pixels is None or file.has_error:
            raise UserError("the picture is cut off or damaged")
        colours = 3 if spec.nchannels >= 3 else 1
        has_alpha = spec.alpha_channel == colours or spec.nchannels == 2
        alpha = pixels[..., colours] if has_alpha else None
        is_straight = spec.get_int_attribute("oiio:UnassociatedAlpha", 0)
        is_premultiplied = file.format_name() in ("openexr", "tiff") and not is_straight
        orientation = spec.get_int_attribute("Orientation", 1)
        return _Stored(pixels[..., :colours], alpha, is_premultiplied, orientation)
    finally:
        file.close()
        _discard_error(file)


def _discard_error(holder: Any) -> None:
    """OpenImageIO prints any error that was left unread."""
    with suppress(UnicodeDecodeError):  # it may quote the damaged bytes
        holder.geterror()


def _check_dimensions(width: int, height: int, depth: int, channels: int) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise UserError(
            f"the picture is {width:,} by {height:,}; the limits are "
            f"{MAX_SIDE:,} a side and {MAX_PIXELS:,} pixels"
        )
    if min(width, height) < 1 or depth != 1 or not 1 <= channels <= _MAX_CHANNELS:
        raise UserError("it is not a flat picture of ordinary channels")


def is_linear(path: Path) -> bool:
    """Whether the format holds linear light as floats, and not sRGB as bytes."""
    return path.suffix.lower() == ".exr"


def write_picture(
    path: Path,
    rgb: NDArray[Any],
    jpeg_quality: int = 95,
    *,
    layers: Mapping[str, NDArray[Any]] | None = None,
) -> None:
    """Only EXR holds `layers`: "albedo" and "normal" as [H, W, 3], and "depth" as [H, W]."""
    import OpenImageIO

    if layers and is_linear(path):
        picture = OpenImageIO.ImageBuf(np.dstack([rgb, *layers.values()]).astype(np.float32))
        names = [f"{name}.{part}" for name in layers for part in _LAYER_CHANNELS.get(name, "RGB")]
        picture.specmod().channelnames = ("R", "G", "B", *names)
        picture.specmod().alpha_channel = -1
    else:
        picture = OpenImageIO.ImageBuf(rgb.copy())
    spec = picture.specmod()
    spec.set_colorspace("lin_rec709_scene" if is_linear(path) else "srgb_rec709_scene")
    if path.suffix.lower() in (".jpg", ".jpeg"):
        spec.attribute("Compression", f"jpeg:{jpeg_quality}")
        spec.attribute("jpeg:subsampling", "4:4:4")  # keeps single-pixel cells their colour
    with replacing(path) as temporary:
        if not picture.write(str(temporary)):
            raise UserError(picture.geterror().strip())
