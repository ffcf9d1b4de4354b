"""Arrays of complex numbers beyond the range of a double, as shaders/mandelbrot/wide.glsl has."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.device import Array

_EXPONENT_OF_ZERO = -(1 << 28)


def _scaled(digits: Array, exponents: Array) -> Array:
    return np.ldexp(digits.real, exponents) + 1j * np.ldexp(digits.imag, exponents)  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Wide:
    """digits * 2^exponents"""

    digits: Array
    exponents: Array

    @classmethod
    def tidied(cls, digits: Array, exponents: Array | int = 0) -> Self:
        excess = np.frexp(abs(digits))[1]
        exponents = np.where(digits == 0, _EXPONENT_OF_ZERO, exponents + excess)
        return cls(_scaled(digits, -excess), exponents.astype(np.int32))

    def __len__(self) -> int:
        return len(self.digits)

    def __getitem__(self, part: slice | Array) -> "Wide":
        return Wide(self.digits[part], self.exponents[part])

    def __mul__(self, other: "Wide") -> "Wide":
        return Wide.tidied(self.digits * other.digits, self.exponents + other.exponents)

    def __add__(self, other: "Wide") -> "Wide":
        top = np.maximum(self.exponents, other.exponents)
        first, second = (_scaled(each.digits, each.exponents - top) for each in (self, other))
        return Wide.tidied(first + second, top)

    def log2(self) -> Array:
        """Of the magnitudes."""
        return self.exponents + np.log2(np.maximum(abs(self.digits), 0.25))  # type: ignore[no-any-return]

    @classmethod
    def joined(cls, parts: list["Wide"]) -> Self:
        digits, exponents = zip(*((part.digits, part.exponents) for part in parts), strict=True)
        return cls(np.concatenate(digits), np.concatenate(exponents))
