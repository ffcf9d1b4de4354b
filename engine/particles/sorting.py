"""Prefix sums and a stable sort, on buffers of uint. Neither waits for the GPU."""

from engine.device import Buffer, Device, PingPong
from engine.glsl import SHADERS
from engine.shader import Shader

_SHADER = SHADERS / "engine" / "sorting.comp"
_GROUP = 256  # threads; this and the next two are as in the shader
_SCAN_TILE = 4096
_SORT_TILE = 2048
_DIGIT_BITS = 8


class Scanner:
    """For up to `capacity` values."""

    def __init__(self, device: Device, capacity: int) -> None:
        self._shader = Shader(device, _SHADER)
        self._totals = device.buffer(4 * -(-capacity // _SCAN_TILE))

    def scan(self, values: Buffer, count: int) -> None:
        """Replace each value by the sum of those before it."""
        tiles = -(-count // _SCAN_TILE)
        if tiles > 1:
            self._shader.sum_tiles(
                ((tiles - 1) * _GROUP,), values=values, totals=self._totals, count=count
            )
        self._shader.scan_tiles((tiles * _GROUP,), values=values, totals=self._totals, count=count)


class Sorter:
    """A radix sort of `count` keys, which gives the order to read other arrays in."""

    def __init__(self, device: Device, count: int) -> None:
        self._shader = Shader(device, _SHADER)
        self._count = count
        self._tiles = -(-count // _SORT_TILE)
        self._keys = PingPong(device.scratch(4 * count), device.scratch(4 * count))
        self._order = PingPong(device.scratch(4 * count), device.scratch(4 * count))
        self._tallies = device.scratch(4 * self._tiles << _DIGIT_BITS)
        self._scanner = Scanner(device, self._tiles << _DIGIT_BITS)

    @property
    def keys(self) -> Buffer:
        """To fill before a sort. After it, this is another buffer, which has them in order."""
        return self._keys.front

    @property
    def order(self) -> Buffer:
        """After a sort, the index that each key came from."""
        return self._order.front

    def sort(self, bits: int = 32, *, keep_order: bool = False) -> None:
        """By keys below 2**bits. Equal keys stay in the order that they were in.

        With `keep_order`, `order` is carried along and not numbered afresh. So longer keys are
        sorted a word at a time, from the lowest.
        """
        threads = (self._tiles * _GROUP,)
        for shift in range(0, max(bits, 1), _DIGIT_BITS):
            shared = {"keys": self.keys, "values": self._tallies, "count": self._count}
            self._shader.tally_digits(threads, shift=shift, **shared)
            self._scanner.scan(self._tallies, self._tiles << _DIGIT_BITS)
            self._shader.place_keys(
                threads,
                shift=shift,
                order=self.order,
                is_numbered=keep_order or shift > 0,
                placed_keys=self._keys.back,
                placed_order=self._order.back,
                **shared,
            )
            self._keys.swap()
            self._order.swap()
