"""Runs a recipe on a picture, a tile at a time, and runs no pass whose result it still has."""

import math
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from engine import progress
from engine.device import Array, Image, Size
from engine.formats.pictures import Coding
from engine.formats.pictures.colour import space_of
from engine.shader import Shader
from scenes.filters import gaussian
from scenes.filters.recipe import BASES, FUSED_RADIUS, SOURCE, Pass
from scenes.filters.source import Source
from scenes.filters.tiles import Tile, budget_of, tiles_for
from scenes.filters.transfer import Decoder, Encoder, meaning_of

Work = Iterator[int]  # it pauses after each launch, and gives its cost in texel reads

_COSTS = {"decode": 12, "fused": 48, "combine": 16, "highlights": 4, "glow": 4, "correlate": 4}
_FEWEST_ROWS = 8
_FUSED_COLUMNS = 128
_FUSED_ROWS = 30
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
        self._from_rec709 = np.linalg.inv(space_of(self.picture.profile).to_rec709)
        self._budget = budget_of(shader.device).reads
        self._goal: tuple[Pass, Tile] | None = None
        self._work: Work = iter(())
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
        """The image is good until the next run."""
        while not (result := self.advance(recipe, tile)):
            pass
        return result

    def advance(self, recipe: Pass, tile: Tile) -> Image | None:
        """Do a frame's share of a run. Gives the result once there is one."""
        if (recipe, tile) != self._goal:
            is_same_tile = self._goal and self._goal[1] == tile
            self._forget(self._results.keys() - (recipe.in_order() if is_same_tile else ()))
            self._goal, self._work = (recipe, tile), self._passes(recipe, tile)
        try:
            for spent in accumulate(self._work):
                if spent >= self._budget:
                    break
        except BaseException:
            self._goal = None
            raise
        return self._results.get(recipe)

    def _passes(self, recipe: Pass, tile: Tile) -> Work:
        passes = recipe.in_order()
        self._stale, self._spare = self._spare, []
        for index, each in enumerate(passes):
            if each not in self._results:
                target = self._image(tile.size)
                yield from self._make(each, tile, target)
                self._results[each] = target
            if tile.size != self.picture.size:  # the next tile can use none, so save the memory
                needed = {wanted for later in passes[index + 1 :] for wanted in later.inputs}
                self._forget(self._results.keys() - needed - {SOURCE, recipe})
        self._stale = []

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

    def _slabs(self, size: Size, cost: int) -> Iterator[tuple[int, int, int]]:
        """Cuts a launch that costs this much a pixel: each part's top, its rows and its cost."""
        width, height = size
        most = max(self._budget // (width * cost), _FEWEST_ROWS)
        for top in range(0, height, most):
            rows = min(most, height - top)
            yield top, rows, rows * width * cost

    def _make(self, wanted: Pass, tile: Tile, target: Image) -> Work:
        inputs = [self._results[each] for each in wanted.inputs]
        if wanted == SOURCE:
            samples = self.picture.samples[tile.box[1] : tile.box[3], tile.box[0] : tile.box[2]]
            for top, rows, cost in self._slabs(tile.size, _COSTS["decode"]):
                self._decoder.load(samples[top : top + rows], target, top)
                yield cost
        elif wanted.kernel == "gaussian":
            yield from self._blur(inputs[0], target, **dict(wanted.values))
        else:
            images = {"source": inputs[0], "blur": inputs[-1], "target": target}
            yield from self._launch(wanted.kernel, tile, images | dict(wanted.values))

    def _launch(self, kernel: str, tile: Tile, arguments: dict[str, Any]) -> Work:
        scale = 2 / math.hypot(*self.picture.size)
        x, y = (scale * (tile.box[i] + 0.5 - self.picture.size[i] / 2) for i in (0, 1))
        arguments |= {"frame": (scale, scale, x, y), **self.meaning}
        if "edge_colour" in arguments:
            arguments["edge_colour"] = tuple(
                (self._from_rec709 @ arguments["edge_colour"]).tolist()
            )
        columns, rows_a_thread = tile.size[0], 1
        if kernel == "fused":
            columns = -(-columns // (_FUSED_COLUMNS - 2 * FUSED_RADIUS - 2)) * _FUSED_COLUMNS
            rows_a_thread = arguments["strip_rows"] = _FUSED_ROWS
        elif kernel == "combine":
            rows_a_thread = _COMBINED_ROWS
        elif kernel == "correlate":
            terms = np.frombuffer(arguments["terms"], np.float32).reshape(-1, 4)
            arguments["terms"] = self.shader.device.buffer_of(terms)
        each = _COSTS[kernel] + arguments.get("term_count", 0)
        for top, rows, cost in self._slabs(tile.size, each):
            threads = columns, -(-rows // rows_a_thread)
            self.shader.prepared(kernel, threads, first_row=top, **arguments)()
            yield cost

    def _blur(self, source: Image, target: Image, sigmas: tuple[float, ...]) -> Work:
        for index, sigma in enumerate(sigmas):
            sweeps = gaussian.sweeps_for(sigma, source.size)
            between = [self._image(size) for _, size in sweeps[:-1]]
            images = pairwise([source, *between, target])
            for (sweep, size), (start, end) in zip(sweeps, images, strict=True):
                blend = (float(index > 0), 1 / len(sigmas)) if end is target else (0.0, 1.0)
                for top, rows, cost in self._slabs(size, 2 * sweep.radius + 1):
                    sweep.run(self.shader, start, end, (0, top, size[0], top + rows), blend)
                    yield cost
            self._spare += between
