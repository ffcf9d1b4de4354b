"""Intel's Open Image Denoise, which runs on the CPU."""

from importlib.util import find_spec

import numpy as np

from engine.device import Array
from engine.errors import UserError


def check_installed() -> None:
    if not find_spec("pyoidn"):
        raise UserError(
            'denoising needs the `denoise` extra: in the checkout, run pip install ".[denoise]"'
        )


def denoised(light: Array, albedo: Array, normal: Array) -> Array:
    """Each picture is [height, width, 4], of which three channels count."""
    import pyoidn

    try:
        clean = pyoidn.denoise(light[..., :3], albedo[..., :3], normal[..., :3], hdr=True)
    except RuntimeError as error:
        raise UserError(f"Open Image Denoise failed: {error}") from None
    return np.dstack([clean, light[..., 3]])
