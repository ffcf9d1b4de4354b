"""Turns the parameters into a graph of passes. Passes that are equal make the same picture."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from engine.device import Array, Size
from engine.errors import UserError
from scenes.filters import gaussian, matrix
from scenes.filters.params import STAGES, Params

FUSED_RADIUS = 8
BASES = ("source", "blur", "sharpen", "edges", "direction")

# The classic stages share a pass, and its Gaussian, for as long as they come in this order.
_CLASSIC_RANKS = {"blur": 0, "sharpen": 0, "edges": 1, "vignette": 2}
_BLOOM_SCALES = (1, 1 / 3, 1 / 9)
_SOBEL_X = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
_LARGEST_GAIN = 1e7  # of a kernel, so that its sums stay finite


class Pass(NamedTuple):
    kernel: str
    inputs: tuple["Pass", ...] = ()  # its `source`, and perhaps its `blur`
    values: tuple[tuple[str, Any], ...] = ()
    halo: int = 0  # how far from a pixel the source picture bears on it

    def then(self, kernel: str, *others: "Pass", reach: int = 0, **values: Any) -> "Pass":
        inputs = self, *others
        halo = reach + max(each.halo for each in inputs)
        return Pass(kernel, inputs, tuple(values.items()), halo)

    def in_order(self) -> list["Pass"]:
        """This and all that it needs, each once and after its inputs."""
        earlier = [needed for each in self.inputs for needed in each.in_order()]
        return [*dict.fromkeys(earlier), self]


SOURCE = Pass("decode")


def stages_in_use(params: Params) -> Sequence[str]:
    if params.output == "composite":
        return _switched_on(params.stages)
    return [params.output] if params.output in STAGES.purposes else []


@lru_cache(maxsize=4)
def _switched_on(stages: str) -> Sequence[str]:
    return [name for name, is_on in STAGES.parse(stages).items() if is_on]


def adds_colour(params: Params) -> bool:
    """Whether a grey picture can come out coloured."""
    is_tinted = params.rainbow > 0 or len(set(params.edge_colour)) > 1
    has_lines = params.output == "composite" and "edges" in stages_in_use(params)
    return params.output == "direction" or (has_lines and is_tinted)


def recipe_for(params: Params, size: Size, number: int) -> Pass:
    """The last pass of a run's picture of this number, counted from 0."""
    if params.output in ("edges", "direction"):
        return _classic(SOURCE, [], params, number, base=params.output)
    picture = SOURCE
    for run in _runs(stages_in_use(params)):
        match run:
            case ["bloom"]:
                picture = _bloom(picture, params, size)
            case ["emboss"]:
                picture = _emboss(picture, params.relief, params.light_angle)
            case ["motion"]:
                picture = _motion(picture, params.length, params.angle)
            case ["kernel"]:
                picture = _own_kernel(picture, params.kernel, params.normalise)
            case _:
                base = run[0] if run[0] in ("blur", "sharpen") else "source"
                picture = _classic(picture, run, params, number, base)
    return picture


def _runs(stages: Sequence[str]) -> Iterator[list[str]]:
    run: list[str] = []
    for name in stages:
        if run and _CLASSIC_RANKS.get(name, -1) <= _CLASSIC_RANKS.get(run[-1], math.inf):
            yield run
            run = []
        run.append(name)
    if run:
        yield run


def _classic(picture: Pass, run: Sequence[str], p: Params, number: int, base: str) -> Pass:
    has_lines, stops = "edges" in run, p.vignette if "vignette" in run else 0
    if (base == "sharpen" and not (p.amount and p.sigma)) or (base == "blur" and not p.sigma):
        base = "source"
    needs_blur = has_lines or base != "source"
    if not needs_blur and not stops:
        return picture
    values = {
        "base": BASES.index(base),
        "sharpening": p.amount * (base == "sharpen"),
        "vignetting": 2 ** (stops / 2) - 1,
        **(_lines(p, number) if has_lines else _NO_LINES),
    }
    radius = gaussian.radius_for(p.sigma) if needs_blur else 0
    if not radius:
        return picture.then("combine", picture, reach=1, **values)
    if radius <= FUSED_RADIUS:
        return picture.then("fused", reach=radius + 1, taps=_taps(p.sigma), **values)
    blurred = _blurred(picture, p.sigma)
    return blurred if list(run) == ["blur"] else picture.then("combine", blurred, reach=1, **values)


_NO_LINES = {
    "edge_opacity": 0.0, "edge_gain": 0.0, "edge_thinning": 0.0, "edge_colour": (0.0, 0.0, 0.0),
    "edge_rainbow": 0.0, "edge_dimming": 0.0,
}  # fmt: skip


def _lines(p: Params, number: int) -> dict[str, Any]:
    fading = p.pulse * math.sin(math.pi * (number % p.pulse_period) / p.pulse_period) ** 2
    # Sobel gives about this for a step of 1 after the blur, and a root's slope is half its own.
    step_response = 8 / math.sqrt(2 * math.pi * p.sigma**2 + 4)
    return {
        "edge_opacity": p.edge_opacity * (1 - fading),
        "edge_gain": 1 / (2 * step_response * p.edge_level),
        "edge_thinning": 8 * (p.sigma**2 + 0.5) / p.edge_width,
        "edge_colour": p.edge_colour,
        "edge_rainbow": p.rainbow,
        "edge_dimming": p.dimming,
    }


@lru_cache(maxsize=4)
def _taps(sigma: float) -> tuple[float, ...]:
    offsets = np.arange(FUSED_RADIUS + 1)
    weights = np.exp(-0.5 * (offsets / sigma) ** 2) * (offsets <= gaussian.radius_for(sigma))
    return tuple((weights / (2 * weights.sum() - 1)).tolist())


def _blurred(picture: Pass, *sigmas: float) -> Pass:
    """The mean of some Gaussians."""
    return picture.then("gaussian", reach=gaussian.reach_of(max(sigmas)), sigmas=sigmas)


def _bloom(picture: Pass, p: Params, size: Size) -> Pass:
    if not p.bloom:
        return picture
    widest = p.bloom_size / 100 * min(size)
    highlights = picture.then("highlights", threshold=p.bloom_level)
    glow = _blurred(highlights, *(widest * scale for scale in _BLOOM_SCALES))
    return picture.then("glow", glow, strength=p.bloom)


@lru_cache(maxsize=4)
def _emboss(picture: Pass, relief: float, degrees: float) -> Pass:
    """Adds the slope away from the light, as if bright parts were high."""
    towards = math.cos(math.radians(degrees)), -math.sin(math.radians(degrees))
    weights = -relief * (towards[0] * _SOBEL_X + towards[1] * _SOBEL_X.T) / 8
    weights[1, 1] = 1
    return _correlated(picture, weights)


@lru_cache(maxsize=4)
def _motion(picture: Pass, length: float, degrees: float) -> Pass:
    """The mean along a line through the pixel, with the picture bilinear between its pixels."""
    count, half = math.ceil(32 * length) + 1, math.ceil(length / 2) + 1
    along = ((np.arange(count) + 0.5) / count - 0.5) * length
    way = np.round([-math.sin(math.radians(degrees)), math.cos(math.radians(degrees))], 12)
    corners, parts = np.divmod(half + np.outer(way, along), 1)
    weights = np.zeros((2 * half + 1,) * 2)
    for corner in np.ndindex(2, 2):
        offset = np.array(corner)[:, None]
        shares = (1 - abs(offset - parts)).prod(axis=0)
        np.add.at(weights, tuple((corners + offset).astype(int)), shares / count)
    return _correlated(picture, weights)


@lru_cache(maxsize=4)
def _own_kernel(picture: Pass, text: str, normalise: bool) -> Pass:
    weights = matrix.parse(text)
    # Rounded weights that are meant to sum to 0 seldom quite do.
    if normalise and abs(weights.sum()) > 1e-3 * abs(weights).sum():
        weights = weights / weights.sum()
    if abs(weights).sum() > _LARGEST_GAIN:
        raise UserError(f"kernel multiplies the light by over {_LARGEST_GAIN:g}; set normalise")
    return _correlated(picture, weights)


def _correlated(picture: Pass, weights: Array) -> Pass:
    rows, columns = np.nonzero(weights)
    terms = np.zeros((len(rows), 4), np.float32)
    terms[:, 0], terms[:, 1] = columns - weights.shape[1] // 2, rows - len(weights) // 2
    terms[:, 2] = weights[rows, columns]
    if terms.tolist() == [[0, 0, 1, 0]]:
        return picture
    return picture.then(
        "correlate",
        reach=int(abs(terms[:, :2]).max(initial=0)),
        terms=terms.tobytes(),
        term_count=len(terms),
        weight_sum=float(weights.sum()),
        is_average=bool(weights.min() >= 0 and abs(weights.sum() - 1) < 1e-6),
    )
