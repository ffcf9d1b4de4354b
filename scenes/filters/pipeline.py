"""Runs a recipe on a picture, a tile at a time, and runs no pass whose result it still has."""

import math
from typing import Any

import numpy as np

from engine import progress
from engine.device import Array, Image, Size
from engine.formats.pictures import Coding
from engine.shader import Shader
from scenes.filters import gaussian
from scenes.filters.recipe import BASES, FUSED_RADIUS, SOURCE, Pass
from scenes.filters.source import Source
from scenes.filters.tiles import Tile, tiles_for
from scenes.filters.transfer import Decoder, Encoder, meaning_of

_FUSED_COLUMNS = 128
_FUSED_ROWS = 62
_COMBINED_ROWS = 4

DEFINES = {
    "FUSED_RADIUS": FUSED_RADIUS,
    "FUSED_COLUMNS": _FUSED_COLUMNS,
    "COMBINED_ROWS": _COMBINED_ROWS,
    **{f"BASE_{name.upper()}": index for index, name in enumerate(BASES)},
}


class Pipeline:
    def __init__(self, shader: Shader, source: Source) -> None:
        self.shader = shader
        self.picture = source.picture
        self.meaning = meaning_of(self.picture.coding)
        self._decoder = Decoder(shader, self.picture.coding, source.finite_range)
        self._tile: Tile | None = None
        self._results: dict[Pass, Image] = {}
        self._spare: list[Image] = []
        self._stale: list[Image] = []  # spare since before this run, and freed if it ends unused

    def tiles(self, halo: int) -> list[Tile]:
        return tiles_for(self.picture.size, halo, self.shader.device)

    @property
    def source(self) -> Image:
        """Of the tile that was last run."""
        return self._results[SOURCE]

    def run(self, recipe: Pass, tile: Tile) -> Image:
        """The image is good until the next call."""
        passes = recipe.in_order()
        self._forget(self._results.keys() - (passes if tile == self._tile else ()))
        self._tile = tile
        if recipe not in self._results:
            self._stale, self._spare = self._spare, []
            is_whole = tile.size == self.picture.size
            for index, each in enumerate(passes):
                if each not in self._results:
                    self._results[each] = self._make(each, tile)
                if not is_whole:  # the next tile can use none of them, so save the memory
                    needed = {wanted for later in passes[index + 1 :] for wanted in later.inputs}
                    self._forget(self._results.keys() - needed - {SOURCE, recipe})
            self._stale = []
        return self._results[recipe]

    def samples(self, recipe: Pass, coding: Coding) -> Array:
        """The whole result. With nothing to do to them, they are the source's own samples."""
        own = self.picture.coding
        is_widened = own.is_float and coding.dtype == np.float32
        if recipe == SOURCE and coding == (own._replace(dtype=coding.dtype) if is_widened else own):
            return self.picture.samples.astype(coding.dtype, copy=False)
        encoder, tiles = Encoder(self.shader, own, coding), self.tiles(recipe.halo)
        samples = np.empty((*self.picture.samples.shape[:2], coding.channels), coding.dtype)
        for number, tile in enumerate(tiles):
            progress.report("Filtering", number / len(tiles))
            left, top, right, bottom = tile.core
            encoder.save(self.run(recipe, tile), tile.inner[:2], samples[top:bottom, left:right])
        return samples

    def _forget(self, passes: set[Pass]) -> None:
        self._spare += [self._results.pop(each) for each in passes]

    def _image(self, size: Size) -> Image:
        for images in self._spare, self._stale:
            for image in images:
                if image.size == size:
                    images.remove(image)
                    return image
        return self.shader.device.scratch_image(size, "rgba32f")

    def _make(self, wanted: Pass, tile: Tile) -> Image:
        target, (left, top, right, bottom) = self._image(tile.size), tile.box
        inputs = [self._results[each] for each in wanted.inputs]
        if wanted == SOURCE:
            self._decoder.load(self.picture.samples[top:bottom, left:right], target)
        elif wanted.kernel == "gaussian":
            self._blur(inputs[0], target, **dict(wanted.values))
        else:
            images = dict(zip(("source", "blur"), inputs, strict=False), target=target)
            self._launch(wanted.kernel, tile, {**images, **dict(wanted.values)})
        return target

    def _launch(self, kernel: str, tile: Tile, arguments: dict[str, Any]) -> None:
        threads = width, height = tile.size
        if kernel == "fused":
            strips = -(-width // (_FUSED_COLUMNS - 2 * FUSED_RADIUS - 2))
            threads = strips * _FUSED_COLUMNS, -(-height // _FUSED_ROWS)
            arguments["strip_rows"] = _FUSED_ROWS
        elif kernel == "combine":
            threads = width, -(-height // _COMBINED_ROWS)
        elif kernel == "correlate":
            terms = np.frombuffer(arguments["terms"], np.float32).reshape(-1, 4)
            arguments["terms"] = self.shader.device.buffer_of(terms)
        scale = 2 / math.hypot(*self.picture.size)
        x, y = (scale * (tile.box[i] + 0.5 - self.picture.size[i] / 2) for i in (0, 1))
        frame = scale, scale, x, y
        self.shader.prepared(kernel, threads, frame=frame, **self.meaning, **arguments)()

    def _blur(self, source: Image, target: Image, sigmas: tuple[float, ...]) -> None:
        for index, sigma in enumerate(sigmas):
            *early, (last, _) = gaussian.sweeps_for(sigma, source.size)
            images = [source]
            for sweep, size in early:
                images.append(self._image(size))
                sweep.run(self.shader, images[-2], images[-1])
            last.run(self.shader, images[-1], target, blend=(float(index > 0), 1 / len(sigmas)))
            self._spare += images[1:]
