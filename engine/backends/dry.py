"""A device that runs nothing, for finding out which shader a scene would compile."""

from collections.abc import Mapping
from typing import Any

from engine.device import Array, Buffer, Device, Image, Kernel, Size, Stopwatch
from engine.glsl import Source


class _Image(Image):
    def _download(self, texels: Array) -> None:
        texels.fill(0)

    def _upload(self, texels: Array) -> None: ...


class _Buffer(Buffer):
    def _download(self, data: Array) -> None:
        data.fill(0)

    def _upload(self, data: Array) -> None: ...


class _Kernel(Kernel):
    def set_values(self, arguments: Mapping[str, Any]) -> None: ...

    def launch(self, groups: tuple[int, int, int], arguments: Mapping[str, Any]) -> None: ...


class DryDevice(Device):
    backend = name = "dry"
    is_software = True  # for the small defaults
    max_image_side = 32768
    max_buffer_bytes = 1 << 31

    def __init__(self, has_subgroups: bool) -> None:
        self.has_subgroups = has_subgroups

    def _image(self, size: Size, format: str, smooth: bool, repeat: bool) -> Image:
        return _Image(size, format)

    def _buffer(self, nbytes: int) -> Buffer:
        return _Buffer(nbytes)

    def compile(self, source: Source, entry: str) -> Kernel:
        return _Kernel()

    def stopwatch(self) -> Stopwatch:
        raise NotImplementedError("a dry device takes no time")

    def finish(self) -> None: ...

    def describe(self) -> dict[str, str]:
        return {}
