"""The particles and the grid on the GPU, and the order of the passes that step them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from engine.device import Buffer, Device, PingPong
from engine.glsl import Defines
from engine.particles.sorting import Sorter
from engine.shader import Shader
from scenes.mpm.layouts import WALL_CELLS
from scenes.mpm.matter import ROOM, TOP_SPEED, Material, Matter

_BIN = 8, 4, 4  # cells. Larger tiles suit CUDA, but OpenGL then keeps few work groups resident
_CHUNK = 512  # particles
_STEPS_BETWEEN_SORTS = 50
_MOST_GROUPS = 1 << 14
_MOST_NODE_THREADS = 1 << 17
_BLOCK_NODES = 64
_MASS_PER_MOMENTUM = 4


class Solver:
    def __init__(self, device: Device, matter: Matter, grid: int) -> None:
        self.count = count = len(matter.position)
        self.materials = [Material(each) for each in np.unique(matter.material).tolist()]
        self.has_solids = matter.deformation is not None
        self._crowd = matter.crowd
        self._side = grid // 8 * 2 + 3  # in blocks
        blocks = self._side**3
        bins = math.prod(grid // side + 1 for side in _BIN)
        self._key_bits = (bins * math.prod(_BIN) - 1).bit_length()
        most_chunks = min(bins, count) + count // _CHUNK
        sums = device.buffer(16 * _BLOCK_NODES * blocks)
        self._grid = {
            "blocks_per_side": self._side,
            "sums": sums,
            "node_sums": sums,
            "velocities": device.scratch(sums.nbytes),
            "listed": device.buffer(4 * blocks),
            "blocks_in_use": device.buffer(4 * (1 + blocks)),
            "chunks": device.buffer(16 * (1 + most_chunks)),
            "momentum_unit": 2.0 ** math.floor(31 - math.log2(ROOM * float(matter.crowd[1]))),
        }
        groups = min(most_chunks, count // 32 + 1, _MOST_GROUPS)
        # Software GL pays in full for idle threads.
        self._group_size = 16 if device.is_software else 128
        self._transfer_threads = (groups * self._group_size,)
        self._node_threads = (min(_BLOCK_NODES * blocks, 4 * count + 4096, _MOST_NODE_THREADS),)
        self._sorter = Sorter(device, count)
        self._epoch = self._steps_since_sort = 0
        self._upload(device, matter)

    def _upload(self, device: Device, matter: Matter) -> None:
        def doubled(buffer: Buffer) -> PingPong[Buffer]:
            return PingPong(buffer, device.scratch(buffer.nbytes))

        places = np.empty((self.count, 4), np.float32)
        places[:, :3], places[:, 3] = matter.position, matter.volume
        motions = np.empty((self.count, 3, 4), np.float32)
        motions[..., :3], motions[..., 3] = matter.affine.mT, matter.velocity
        strains = np.zeros(1) if matter.deformation is None else matter.deformation.T
        self._places = doubled(device.buffer_of(places))
        self._tags = doubled(
            device.buffer_of(4 * np.arange(self.count, dtype="u4") + matter.material)
        )
        self._strains = doubled(device.buffer_of(np.ascontiguousarray(strains, np.float32)))
        self._motions = device.buffer_of(motions)

    def read(self) -> Matter:
        tags = self._tags.front.read(np.uint32)
        index_of = np.empty(self.count, np.int32)
        index_of[tags >> 2] = np.arange(self.count)
        places = self._places.front.read(np.float32).reshape(-1, 4).take(index_of, axis=0)
        motions = self._motions.read(np.float32).reshape(-1, 3, 4)
        strains = self._strains.front.read(np.float32)
        return Matter(
            places[:, :3],
            motions[..., 3],
            motions[..., :3].mT,
            (tags[index_of] & 3).astype(np.uint8),
            places[:, 3],
            strains.reshape(3, 3, -1).T[index_of] if self.has_solids else None,
            self._crowd,
        )

    def defines(self) -> Defines:
        return {
            **{f"BIN_{axis}": side for axis, side in zip("XYZ", _BIN, strict=True)},
            "CHUNK_SIZE": _CHUNK,
            "TRANSFER_GROUP": self._group_size,
            "HAS_SOLIDS": self.has_solids,
            "MASS_PER_MOMENTUM": _MASS_PER_MOMENTUM,
            "TOP_SPEED": TOP_SPEED,
            "WALL_CELLS": WALL_CELLS,
        }

    def particles(self) -> dict[str, Any]:
        """The resources of mpm/particles.glsl."""
        return {
            "particle_count": self.count,
            "places": self._places.front,
            "tags": self._tags.front,
            "strains": self._strains.front,
            "motions": self._motions,
        }

    def advance(self, shader: Shader, steps: int, **physics: Any) -> None:
        """The grid holds nothing between calls, so their grouping cannot change the result."""

        def transfer(gathers: bool, scatters: bool) -> Callable[[], None]:
            return shader.prepared(
                "transfer",
                self._transfer_threads,
                gathers=gathers,
                scatters=scatters,
                epoch=self._epoch,
                **self.particles(),
                **self._grid,
                **physics,
            )

        if not self._epoch:
            self._sort(shader)
        update = shader.prepared("update_nodes", self._node_threads, **self._grid, **physics)
        gather_and_scatter = transfer(gathers=True, scatters=True)
        transfer(gathers=False, scatters=True)()
        for left in reversed(range(steps)):
            update()
            self._steps_since_sort += 1
            if self._steps_since_sort >= _STEPS_BETWEEN_SORTS:
                self._sort(shader)
                gather_and_scatter = transfer(gathers=True, scatters=True)
            if left:
                gather_and_scatter()
        transfer(gathers=True, scatters=False)()

    def _sort(self, shader: Shader) -> None:
        """Only while the grid's sums are empty, since this forgets which blocks are in use."""
        self._epoch, self._steps_since_sort = self._epoch + 1, 0
        sorter, resources = self._sorter, {**self.particles(), **self._grid}
        shader.key_particles((self.count,), keys=sorter.keys, **resources)
        sorter.sort(self._key_bits)
        shader.bin_particles(
            (self.count,),
            keys=sorter.keys,
            order=sorter.order,
            epoch=self._epoch,
            sorted_places=self._places.back,
            sorted_tags=self._tags.back,
            sorted_strains=self._strains.back,
            **resources,
        )
        for pair in self._places, self._tags, self._strains:
            pair.swap()
