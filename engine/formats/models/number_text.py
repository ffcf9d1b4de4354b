"""Reads millions of numbers from text, without a Python loop."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from engine.errors import UserError
from engine.formats.files import decode
from engine.formats.models.geometry import Array

SPACE, NEWLINE = ord(" "), ord("\n")


def word_starts(text: bytes) -> Array:
    is_word = np.frombuffer(b" " + text, np.uint8) > SPACE
    return np.flatnonzero(is_word[1:] > is_word[:-1])


def places_of(character: int, text: bytes) -> Array:
    return np.flatnonzero(np.frombuffer(text, np.uint8) == character)


def words_per_line(text: bytes, starts: Array) -> Array:
    """Every line, and so the text, must end with a newline."""
    return np.diff(np.searchsorted(starts, places_of(NEWLINE, text)), prepend=0)


def parse_numbers(text: bytes, kind: type[Any] = float) -> Array:
    """One number for each word."""
    dtype, count = np.int64 if kind is int else np.float64, len(word_starts(text))
    if count == 0:
        return np.zeros(0, dtype)
    with suppress(ValueError):
        values = np.fromstring(text, dtype, sep=" ")
        if len(values) == count:
            return values
    for word in re.finditer(rb"\S+", text):
        try:
            kind(word[0])
        except ValueError:
            wanted = "a whole number" if kind is int else "a number"
            raise UserError(f"it has {decode(word[0][:40])!r} in place of {wanted}") from None
    raise UserError("its numbers are damaged")


def firsts(sizes: Array) -> Array:
    """Where each run starts, when runs of these sizes are laid end to end."""
    return np.asarray(np.cumsum(sizes) - sizes)


def ranks(sizes: Array) -> Array:
    """Each item's place within its own run."""
    return np.asarray(np.arange(sizes.sum()) - firsts(sizes).repeat(sizes))


def columns(values: Array, sizes: Array, width: int, filler: float) -> Array:
    """Runs of differing sizes as rows of one width: cut short, or filled out."""
    if len(sizes) and width <= sizes[0] and (sizes == sizes[0]).all():
        return values.reshape(len(sizes), -1)[:, :width]
    table, starts = np.full((len(sizes), width), filler, values.dtype), firsts(sizes)
    for column in range(min(width, sizes.max(initial=0))):
        has_it = sizes > column
        table[has_it, column] = values[starts[has_it] + column]
    return table
