"""An orbit and its skips, as shaders/mandelbrot/perturbed.glsl reads them."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from engine.device import Array
from scenes.mandelbrot.wide import Wide

LOWEST_LEVEL = 2  # shorter skips would save little, and take most of the memory
LOG2_NEGLIGIBLE = -24  # of a term beside another, in a float
_POINT = np.dtype([("digits", "c8"), ("exponent", "i4"), ("scale", "f4")])
_SKIP = np.dtype(
    [("a", "c8"), ("b", "c8"), ("a_exponent", "i4"), ("b_exponent", "i4"), ("reach", "f4", 2)]
)


@dataclass(frozen=True)
class _Level:
    """Consecutive skips, each delta -> a delta + b dc."""

    a: Wide
    b: Wide
    reach: Array  # log2 of the largest delta, and of the largest dc

    def __getitem__(self, part: slice) -> "_Level":
        return _Level(self.a[part], self.b[part], self.reach[part])

    def paired(self) -> "_Level":
        """Each term of what the first of a pair makes must be within the second's reach."""
        even = len(self.a) // 2 * 2
        first, second, odd = self[0:even:2], self[1:even:2], self[even:]
        room = second.reach[:, 0]
        delta = np.minimum(first.reach[:, 0], room - first.a.log2())
        dc = np.minimum(np.minimum(first.reach[:, 1], second.reach[:, 1]), room - first.b.log2())
        return _Level(
            Wide.joined([second.a * first.a, odd.a]),
            Wide.joined([second.a * first.b + second.b, odd.b]),
            np.concatenate([np.column_stack([delta, dc]), odd.reach]),
        )

    def packed(self) -> Array:
        skips = np.empty(len(self.a), _SKIP)
        skips["a"], skips["a_exponent"] = self.a.digits, self.a.exponents
        skips["b"], skips["b_exponent"] = self.b.digits, self.b.exponents
        skips["reach"] = self.reach
        return skips


def tables(points: Wide) -> dict[str, Array]:
    """The shader's buffers, by name. They do not depend on the view."""
    reference = np.empty(len(points), _POINT)
    reference["digits"], reference["exponent"] = points.digits, points.exponents
    reference["scale"] = np.ldexp(np.float32(1), points.exponents)

    steps = points[1:-1]
    level = _Level(
        Wide(steps.digits, steps.exponents + 1),
        Wide.tidied(np.ones(len(steps), complex)),
        np.column_stack([steps.log2() + LOG2_NEGLIGIBLE, np.zeros(len(steps))]),
    )
    kept = []
    for height in count(1):
        level = level.paired()
        if height >= LOWEST_LEVEL:
            kept.append(level.packed())
            if len(level.a) <= 1:
                break
    starts = np.cumsum([0, *map(len, kept[:-1])], dtype=np.int32)
    return {"reference": reference, "skips": np.concatenate(kept), "level_starts": starts}
