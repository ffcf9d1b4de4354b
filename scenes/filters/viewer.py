"""Shows a picture of any size. Long work is spread over frames, and covers what was there."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from engine.device import Array, Image, Size
from engine.formats.pictures.colour import space_of
from engine.shader import Shader
from scenes.filters.gaussian import ACROSS, DOWN, Box, Sweep
from scenes.filters.pipeline import Pipeline
from scenes.filters.recipe import SOURCE, Pass
from scenes.filters.tiles import Tile
from scenes.filters.transfer import as_matrix

Placing = tuple[float, float, float]  # an image's corner in the picture, and the size of its pixels
Side = Literal["before", "after"]

BINS = 128
MARGIN = 16  # of halo, for the shrinking of a tile
_SIDES: tuple[Side, ...] = "before", "after"
_OVERVIEW_SIDE = 1024
_COUNTED_PIXELS = 1 << 16  # about, for the histogram
_WIDEST_RADIUS = 1024


class Sheet:
    """A part of the picture at some scale, before and after, painted a tile at a time."""

    def __init__(self, shader: Shader, size: Size, placing: Placing) -> None:
        self._shader = shader
        self.size = size
        self.placing = placing
        self.images = {side: shader.device.image(size, "rgba32f") for side in _SIDES}
        self.painted: dict[tuple[Side, Box], Pass] = {}
        self._halfway: Image | None = None

    def region(self, box: Box) -> Box | None:
        """The pixels whose centres are in a box of the picture."""
        left, top, right, bottom = (
            min(max(math.ceil((edge - self.placing[i % 2]) / self.placing[2] - 0.5), 0), limit)
            for i, (edge, limit) in enumerate(zip(box, self.size * 2, strict=True))
        )
        return (left, top, right, bottom) if left < right and top < bottom else None

    def paint(self, side: Side, image: Image, placing: Placing, box: Box) -> None:
        if not (region := self.region(box)):
            return
        scale = self.placing[2] / placing[2]
        # Wide enough to stop aliasing. Enlarged, it only softens the edges of the pixels.
        sigma = max(scale / 2, math.sqrt(0.12 * scale))
        radius = 0 if abs(scale - 1) < 1e-6 else min(math.ceil(3 * sigma), _WIDEST_RADIUS)
        x, y = ((self.placing[i] - placing[i]) / placing[2] + scale / 2 - 0.5 for i in (0, 1))
        left, top, right, bottom = region
        first = max(math.floor(x + scale * left) - radius - 1, 0)
        end = min(math.ceil(x + scale * right) + radius + 2, image.size[0])
        if self._halfway is None or self._halfway.size != (image.size[0], self.size[1]):
            self._halfway = self._shader.device.scratch_image(
                (image.size[0], self.size[1]), "rgba32f"
            )
        down, across = Sweep(DOWN, sigma, radius, y, scale), Sweep(ACROSS, sigma, radius, x, scale)
        down.run(self._shader, image, self._halfway, (first, top, end, bottom))
        across.run(self._shader, self._halfway, self.images[side], region)


class Viewer:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._shader = pipeline, pipeline.shader
        self._gamut = as_matrix(space_of(pipeline.picture.profile).to_rec709)
        self._size = pipeline.picture.size
        self._view: Sheet | None = None
        self._overview: Sheet | None = None  # of a tiled picture, to show while the view moves
        self._tiles: list[Tile] = []
        self._counts = self._shader.device.buffer(4 * 3 * BINS)
        self._counted: dict[Tile, Pass] = {}
        self._turn = 0
        self.tiles_left = 0

    def refresh(self, recipe: Pass, size: Size, placing: Placing, compares: bool) -> None:
        """Do a frame's work on the next tile that is out of date, if there is one."""
        self._lay_out(self._pipeline.tiles(recipe.halo + MARGIN))
        has_moved = self._look_at(size, placing)
        wanted: dict[Side, Pass] = {"after": recipe}
        if compares:
            wanted["before"] = SOURCE
        # In turn, so that all of the picture follows a slider; and those in view first.
        count = len(self._tiles)
        turns = [(self._turn + ahead) % count for ahead in range(count)]
        due = [turn for turn in turns if any(self._chores(self._tiles[turn], wanted))]
        self.tiles_left = len(due)
        if not due or (has_moved and self._overview and self._overview.painted):
            return
        view = self._view
        turn = min(due, key=lambda turn: not (view and view.region(self._tiles[turn].core)))
        tile, self._turn = self._tiles[turn], turn
        if not (result := self._pipeline.advance(recipe, tile)):
            return
        self._turn, self.tiles_left = turn + 1, len(due) - 1
        for sheet, side in list(self._chores(tile, wanted)):
            image = result if side == "after" else self._pipeline.source
            sheet.paint(side, image, (*tile.box[:2], 1), tile.core)
            sheet.painted[side, tile.core] = wanted[side]
        if self._counted.get(tile) != recipe:
            self._count(result, turn)
            self._counted[tile] = recipe

    def present(self, target: Image, divider: float | None, shows_checkers: bool) -> None:
        assert self._view
        self._shader.present(
            target.size,
            picture=target,
            view=self._view.placing,
            extent=self._size,
            gamut=self._gamut,
            divider=-1.0 if divider is None else divider,
            shows_checkers=shows_checkers and self._pipeline.picture.coding.has_alpha,
            **self._view.images,
        )

    def histogram(self) -> Array:
        return np.asarray(self._counts.read(np.uint32).reshape(-1, 3, BINS).sum(axis=0))

    def _lay_out(self, tiles: list[Tile]) -> None:
        if tiles == self._tiles:
            return
        self._tiles, self._counted = tiles, {}
        self._counts = self._shader.device.buffer(4 * 3 * BINS * len(tiles))
        if len(tiles) > 1 and not self._overview:
            scale = max(self._size) / min(_OVERVIEW_SIDE, self._shader.device.max_image_side)
            width, height = (max(round(side / scale), 1) for side in self._size)
            self._overview = Sheet(self._shader, (width, height), (0, 0, scale))
        for sheet in filter(None, [self._view, self._overview]):
            sheet.painted.clear()

    def _look_at(self, size: Size, placing: Placing) -> bool:
        """Whether the view has moved."""
        if self._view is None or self._view.size != size:
            self._view = Sheet(self._shader, size, placing)
        elif self._view.placing == placing:
            return False
        self._view.placing, self._view.painted = placing, {}
        if self._overview and self._overview.painted:
            for side, image in self._overview.images.items():
                self._view.paint(side, image, self._overview.placing, (0, 0, *self._size))
        return True

    def _chores(self, tile: Tile, wanted: dict[Side, Pass]) -> Iterator[tuple[Sheet, Side]]:
        for sheet in filter(None, [self._view, self._overview]):
            for side, recipe in wanted.items():
                if sheet.painted.get((side, tile.core)) != recipe and sheet.region(tile.core):
                    yield sheet, side

    def _count(self, result: Image, number: int) -> None:
        self._shader.histogram(
            (1,),
            source=result,
            counts=self._counts,
            strip=self._tiles[number].inner,
            tile_number=number,
            stride=math.isqrt(math.prod(self._size) // _COUNTED_PIXELS) | 1,
            gamut=self._gamut,
            **self._pipeline.meaning,
        )
