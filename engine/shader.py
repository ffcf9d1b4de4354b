"""Shaders as scenes use them: `shader.draw(target.size, picture=target)` is one pass."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from engine import glsl
from engine.device import Device, Kernel
from engine.params import SceneParams


@lru_cache(maxsize=64)
def _load(path: Path, defines: tuple[tuple[str, int], ...], declarations: str) -> glsl.Source:
    return glsl.load(path, dict(defines), declarations)


@lru_cache(maxsize=256)
def _compile(device: Device, source: glsl.Source, entry: str) -> Kernel:
    return device.compile(source, entry)


class Shader:
    """A GLSL file on a device. Each kernel is a method, compiled when first called.

    A call gives the number of threads along each axis, then by name every resource that the
    kernel uses. The values of `params` are passed without being named.
    """

    def __init__(
        self,
        device: Device,
        path: Path,
        defines: glsl.Defines | None = None,
        params: SceneParams | None = None,
    ) -> None:
        self.device = device
        self.source = _load(path, tuple((defines or {}).items()), params.glsl() if params else "")
        self._uniforms = params.uniforms() if params else {}

    def prefetch(self) -> None:
        """Start on all the kernels, for a shader that will soon use them all."""
        for entry in self.source.kernels:
            self.device.prefetch(self.source, entry)

    def __getattr__(self, entry: str) -> Callable[..., None]:
        if entry not in self.source.kernels:
            raise AttributeError(f"the shader has no `#pragma kernel {entry}`")
        launch = partial(self._launch, entry, _compile(self.device, self.source, entry))
        setattr(self, entry, launch)
        return launch

    def _launch(
        self, entry: str, kernel: Kernel, threads: tuple[int, ...], /, **arguments: Any
    ) -> None:
        if undeclared := arguments.keys() - self.source.resources.keys():
            raise TypeError(f"{entry}: the shader does not declare {', '.join(undeclared)}")
        x, y, z = (*threads, 1, 1)[:3]
        group_x, group_y, group_z = self.source.kernels[entry]
        if self.device.on_launch:
            self.device.on_launch(entry)
        groups = -(-x // group_x), -(-y // group_y), -(-z // group_z)
        kernel.launch(groups, self._uniforms | arguments)
