"""The scene graph: which models are shown, and where."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.formats.vox.chunks import Attributes, Chunk, damaged, integers, unreadable

MOST_NODES = 1 << 18  # with each counted as often as it is used
DEEPEST = 256
# Our own attribute of the root, which keeps a world's empty margins.
WORLD_SIZE_KEY = "_world_size"

Matrix = NDArray[np.int64]  # affine, [4, 4]
Instance = tuple[int, Matrix]  # a model's number, and its place in the world

# A quarter turn about x. The side that MagicaVoxel shows first comes to face +z.
Z_UP_TO_Y_UP: Matrix = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
_UNTURNED = 0b0000100


@dataclass(frozen=True, slots=True)
class _Node:
    attributes: Attributes
    children: Sequence[int] = ()
    layer: int | None = None
    frame: Attributes | None = None  # a transform's
    model: int | None = None  # a shape's


@dataclass
class Graph:
    nodes: dict[int, _Node] = field(default_factory=dict)
    hidden_layers: set[int] = field(default_factory=set)
    is_animated: bool = False

    def add_transform(self, chunk: Chunk) -> None:
        number, attributes = chunk.integer(), chunk.attributes()
        child, _, layer = chunk.unpack("<3i")
        frames = [chunk.attributes() for _ in range(chunk.count())] or [{}]
        self._add(number, _Node(attributes, [child], layer, frames[self._earliest(frames)]))

    def add_group(self, chunk: Chunk) -> None:
        number, attributes = chunk.integer(), chunk.attributes()
        self._add(number, _Node(attributes, chunk.unpack(f"<{chunk.count()}i")))

    def add_shape(self, chunk: Chunk) -> None:
        number, attributes = chunk.integer(), chunk.attributes()
        frames = [(chunk.integer(), chunk.attributes()) for _ in range(chunk.count())]
        model = frames[self._earliest([frame for _, frame in frames])][0] if frames else None
        self._add(number, _Node(attributes, model=model))

    def add_layer(self, chunk: Chunk) -> None:
        number = chunk.integer()
        if _is_hidden(chunk.attributes()):
            self.hidden_layers.add(number)

    def _add(self, number: int, node: _Node) -> None:
        if self.nodes.setdefault(number, node) is not node:
            raise damaged(f"its scene graph has two nodes numbered {number}")

    def _earliest(self, frames: Sequence[Attributes]) -> int:
        self.is_animated |= len(frames) > 1
        return min(range(len(frames)), key=lambda index: integers(frames[index], "_f", (0,)))

    @property
    def world_size(self) -> tuple[int, ...]:
        """Zeros, unless the file is one of ours."""
        root = self.nodes[0].attributes if 0 in self.nodes else {}
        return integers(root, WORLD_SIZE_KEY, (0, 0, 0))

    def instances(self) -> tuple[list[Instance], int]:
        """Those that are shown, in the file's order, and how many are hidden."""
        self._check_expansion(0, [], {})
        shown, hidden = [], 0
        waiting = [(0, Z_UP_TO_Y_UP, False)]
        while waiting:
            number, place, is_hidden = waiting.pop()
            node = self.nodes[number]
            is_hidden = is_hidden or _is_hidden(node.attributes) or node.layer in self.hidden_layers
            if node.frame:
                place = place @ _matrix_of(node.frame)
            if node.model is None:
                waiting.extend((child, place, is_hidden) for child in reversed(node.children))
            elif is_hidden:
                hidden += 1
            else:
                shown.append((node.model, place))
        return shown, hidden

    def _check_expansion(self, number: int, path: list[int], totals: dict[int, int]) -> int:
        """Count the nodes that a walk from this one would visit, without taking the walk."""
        if number in totals:
            return totals[number]
        if number not in self.nodes:
            raise damaged(f"its scene graph needs node {number}, which is missing")
        if number in path:
            raise damaged(f"its scene graph has a cycle: node {number} is inside itself")
        if len(path) == DEEPEST:
            raise UserError(f"its scene graph is nested deeper than the limit of {DEEPEST}")
        path.append(number)
        total = 1
        for child in self.nodes[number].children:
            total += self._check_expansion(child, path, totals)
            if total > MOST_NODES:
                raise UserError(f"its instances multiply past the limit of {MOST_NODES:,} nodes")
        totals[path.pop()] = total
        return total


def _is_hidden(attributes: Attributes) -> bool:
    return attributes.get("_hidden") == "1"


def _matrix_of(frame: Attributes) -> Matrix:
    """A turn is a byte: the columns of the first two rows' ones, then the three rows' signs."""
    (turn,) = integers(frame, "_r", (_UNTURNED,))
    columns = turn & 3, turn >> 2 & 3
    if not 0 <= turn < 128 or 3 in columns or columns[0] == columns[1]:
        raise unreadable(frame, "_r")
    matrix = np.zeros((4, 4), np.int64)
    for row, column in enumerate([*columns, 3 - sum(columns)]):
        matrix[row, column] = -1 if turn >> 4 + row & 1 else 1
    matrix[:, 3] = *integers(frame, "_t", (0, 0, 0)), 1
    return matrix
