"""A picture as a file holds it, with all that is needed to write it again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Coding(NamedTuple):
    """How samples stand for light. Floats are linear, and integers follow the profile's curves."""

    dtype: np.dtype[Any]  # uint8, uint16, float16 or float32
    colours: int  # 1 or 3
    has_alpha: bool
    is_premultiplied: bool = False
    profile: bytes = b""  # ICC; without one, the colours are sRGB's

    @property
    def channels(self) -> int:
        return self.colours + self.has_alpha

    @property
    def is_float(self) -> bool:
        return self.dtype.kind == "f"


@dataclass(frozen=True, eq=False)
class Picture:
    samples: NDArray[Any]  # [height, width, channels]; alpha makes an even number of them
    is_premultiplied: bool = False
    profile: bytes = b""
    tags: Mapping[str, Any] = field(default_factory=dict)  # by OpenImageIO's names
    notes: Sequence[str] = ()  # of what the file held and this does not

    @property
    def size(self) -> tuple[int, int]:
        return self.samples.shape[1], self.samples.shape[0]

    @property
    def coding(self) -> Coding:
        channels = self.samples.shape[2]
        colours, has_alpha = 3 if channels >= 3 else 1, channels % 2 == 0
        is_premultiplied = self.is_premultiplied and has_alpha
        return Coding(self.samples.dtype, colours, has_alpha, is_premultiplied, self.profile)

    @property
    def colour(self) -> NDArray[Any]:
        return self.samples[..., : self.coding.colours]

    @property
    def alpha(self) -> NDArray[Any] | None:
        return self.samples[..., -1] if self.coding.has_alpha else None
