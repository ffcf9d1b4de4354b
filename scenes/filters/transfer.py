"""Moves samples to the GPU as linear light, and back. The GPU does the converting."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.device import Array, Image
from engine.formats.pictures import Coding
from engine.formats.pictures.colour import space_of
from engine.shader import Shader

_STRIP_BYTES = 16 << 20
_TRACE = 2.0**-60  # of a clear pixel's colour


def as_matrix(rows: Array) -> tuple[float, ...]:
    return tuple(rows.T.ravel().tolist())


def meaning_of(coding: Coding) -> dict[str, Any]:
    """The uniforms of filters/pixels.glsl, for a picture that came in this coding."""
    return {
        "luminance_weights": tuple(space_of(coding.profile).luminance.tolist()),
        "clear_weight": 1.0 if coding.is_float and coding.is_premultiplied else _TRACE,
    }


class _Transfer:
    def __init__(self, shader: Shader, coding: Coding, shift: float) -> None:
        """The table of curves has the light at each code plus `shift`."""
        self._shader, self._coding = shader, coding
        self._words = shader.device.scratch(4)
        bits = 8 * coding.dtype.itemsize
        codes = np.zeros(1) if coding.is_float else (np.arange(1 << bits) + shift) / (2**bits - 1)
        self._arguments = {
            "curves": shader.device.buffer_of(space_of(coding.profile).light_at(codes)),
            "sample_bits": bits,
            "colours": coding.colours,
            "channels": coding.channels,
            "is_float": coding.is_float,
            "is_premultiplied": coding.is_premultiplied,
        }

    def _strips(self, samples: Array) -> Iterator[tuple[int, Array]]:
        """Each with its first row, once `_words` can hold it."""
        device = self._shader.device
        rows = max(min(_STRIP_BYTES, device.max_buffer_bytes - 3) // samples[0].nbytes, 1)
        nbytes = samples[:rows].nbytes
        if nbytes > self._words.nbytes:
            self._words = device.scratch(nbytes + -nbytes % 4)
        for top in range(0, len(samples), rows):
            yield top, samples[top : top + rows]


class Decoder(_Transfer):
    def __init__(self, shader: Shader, coding: Coding, finite_range: tuple[float, float]) -> None:
        super().__init__(shader, coding, shift=0)
        self._arguments |= {"finite_range": finite_range, **meaning_of(coding)}

    def load(self, samples: Array, target: Image, first_row: int) -> None:
        for top, strip in self._strips(samples):
            size = strip.shape[1], len(strip)
            self._words.write(strip)
            place = 0, first_row + top, *size
            self._shader.decode(
                size, target=target, words=self._words, strip=place, **self._arguments
            )


class Encoder(_Transfer):
    def __init__(self, shader: Shader, source: Coding, coding: Coding) -> None:
        super().__init__(shader, coding, shift=0.5)
        gamut = np.eye(3) if coding.profile else space_of(source.profile).to_rec709
        self._arguments |= {
            "gamut": as_matrix(gamut),
            "matte": float(source.has_alpha and not coding.is_float),
            **meaning_of(source),
        }

    def save(self, image: Image, corner: tuple[int, int], samples: Array) -> None:
        """Fill `samples` from the part of the image that starts at `corner`."""
        for top, strip in self._strips(samples):
            self._shader.encode(
                (-(-strip.nbytes // 4),),
                source=image,
                words=self._words,
                strip=(corner[0], corner[1] + top, strip.shape[1], len(strip)),
                **self._arguments,
            )
            strip[:] = self._words.read(strip.dtype)[: strip.size].reshape(strip.shape)
