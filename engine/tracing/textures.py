"""Packs a scene's texture maps for lib/maps.glsl."""

from collections.abc import Iterable
from typing import Any, get_args

import numpy as np

from engine.device import Array, Device
from engine.errors import UserError
from engine.formats.models.model import Texture, Wrap

NO_MAP = 0xFFFFFFFF

_MAP = np.dtype(
    [
        ("to_u", np.float32, 4),
        ("to_v", np.float32, 4),
        ("offset", np.float32, 2),
        ("size", np.int32, 2),
        ("wrapping", np.int32, 2),
        ("first_texel", np.uint32),
        ("is_smooth", np.uint32),
    ]
)


class TextureStore:
    def __init__(self, textures: Iterable[Texture]) -> None:
        self.numbers = {texture: number for number, texture in enumerate(dict.fromkeys(textures))}
        self._pictures = {id(texture.texels): texture.texels for texture in self.numbers}
        sizes = [len(texels) * texels.shape[1] for texels in self._pictures.values()]
        *firsts, self._total = np.cumsum([0, *sizes]).tolist()
        self._firsts = dict(zip(self._pictures, firsts, strict=True))

    def upload(self, device: Device) -> dict[str, Any]:
        longest = device.max_image_side.bit_length() - 1
        if self._total > min(4**longest, NO_MAP):
            raise UserError(
                f"its textures have {self._total:,} texels, and {device.name} has room for "
                f"{min(4**longest, NO_MAP):,}"
            )
        row_bits = min((self._total.bit_length() + 1) // 2, longest)
        rows = max(-(-self._total >> row_bits), 1)
        store = np.zeros((rows << row_bits, 4), np.uint8)
        for key, texels in self._pictures.items():
            flat = texels.reshape(-1, 4)
            store[self._firsts[key] :][: len(flat)] = flat
        return {
            "maps": device.buffer_of(self._maps()),
            "texels": device.image_of(store.reshape(rows, -1, 4), "rgba8"),
            "texel_row_bits": row_bits,
        }

    def _maps(self) -> Array:
        maps = np.zeros(len(self.numbers), _MAP)
        for texture, record in zip(self.numbers, maps, strict=True):
            transform = np.array(texture.transform)
            uv_set = slice(2 * texture.uv_set, 2 * texture.uv_set + 2)
            record["to_u"][uv_set], record["to_v"][uv_set] = transform[:, :2]
            record["offset"] = transform[:, 2]
            record["size"] = texture.texels.shape[1::-1]
            record["wrapping"] = [get_args(Wrap).index(wrap) for wrap in texture.wrap]
            record["first_texel"] = self._firsts[id(texture.texels)]
            record["is_smooth"] = texture.is_smooth
        return maps
