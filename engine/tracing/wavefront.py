"""Launches the stages of tracing/wavefront.glsl."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.device import Device, PingPong
from engine.shader import Shader

PASSES = {
    "Intersecting": ("generate", "intersect"),
    "Shading": ("scatter_paths", "develop"),
    "Shadows": ("trace_shadows",),
    "Compacting": ("compact",),
    "Sorting": ("sort_count", "sort_offsets", "sort_place"),
}

_SORTING_KEYS = 64
_BOUNCES_UNCHECKED = 8  # asking whether any path still lives waits for the GPU


class Wavefront:
    def __init__(self, device: Device, capacity: int, hit_bytes: int) -> None:
        self.capacity = capacity
        sizes = {"paths": 80, "hits": hit_bytes, "shadows": 48}
        self._pool = {name: device.buffer(capacity * size) for name, size in sizes.items()}
        self._queues = PingPong(*(device.buffer(4 * (1 + capacity + _SORTING_KEYS)) for _ in "ab"))

    def trace(
        self, shader: Shader, given: Mapping[str, Any], bounces: int, compacts: bool, sorts: bool
    ) -> None:
        """One sample for each of the `pixels` in `given`."""
        threads = (given["pixels"][1],)
        queues = self._queues
        resources = {**given, **self._pool, "counts_at": 1 + self.capacity}

        def run(kernel: str, threads: tuple[int] = threads) -> None:
            getattr(shader, kernel)(
                threads, queue=queues.front, next_queue=queues.back, **resources
            )

        def requeue(*kernels: str) -> None:
            run("empty_queue", (_SORTING_KEYS,))
            for kernel in kernels:
                run(kernel, (1,) if kernel == "sort_offsets" else threads)
            queues.swap()

        run("generate")
        for bounce in range(1, bounces + 2):
            run("intersect")
            if sorts:
                requeue(*PASSES["Sorting"])
            run("scatter_paths")
            if bounce > bounces:
                break
            run("trace_shadows")
            if compacts:
                requeue("compact")
                if bounce % _BOUNCES_UNCHECKED == 0 and not queues.front.read(np.uint32)[0]:
                    break
        run("develop")
