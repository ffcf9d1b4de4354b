"""The voxel demo's own parameters."""

from engine.formats.vox.world import KINDS
from engine.glowing import bloom_share
from engine.params import Cost, pace, param
from engine.tracing.flat import FlatParams
from engine.tracing.params import on_software
from scenes.voxels.blocks import NUMBERS

TOOLS = "remove", "add", "paint"
LIGHTINGS = "traced", "quick", "plain"
WIDEST_BRUSH = 64


class Params(FlatParams):
    steps_per_frame: float = pace(4, software_default=1)

    tool: str = param("remove", "What a click does", group="Build", choices=TOOLS)
    block: int = param(
        NUMBERS["brick"], "The kind to add or paint. A right click takes one from the world",
        group="Build", limits=(1, KINDS - 1),
    )  # fmt: skip
    brush: int = param(
        1, "How many blocks across a click reaches",
        group="Build", limits=(1, WIDEST_BRUSH), logarithmic=True,
    )  # fmt: skip
    round_brush: bool = param(True, "A ball, or else a cube", group="Build")

    bloom: float = bloom_share(0.1)
    pixel_size: int = on_software("pixel_size", 2)
    mode: str = on_software("mode", None)  # a walk is too short for llvmpipe to cut off

    grid: int = param(
        512, "Cells along each level side of the generated world. Its height follows, up to 256",
        group="World", limits=(16, 1024), logarithmic=True, cost=Cost.RESTART, software_default=64,
        resets=("Camera", "Lens", "World"),
    )  # fmt: skip
    world: int = param(
        0, "Which of the seed's worlds to generate",
        group="World", limits=(0, 9999), cost=Cost.RESTART, resets=("Camera", "Lens", "World"),
    )  # fmt: skip
    lighting: str = param(
        "traced",
        "Path-traced while the camera is still; always as in motion; or first rays alone",
        group="World", choices=LIGHTINGS, cost=Cost.CLEAR,
    )  # fmt: skip
    grain: float = param(
        0.0, "How much darker than its neighbours a block may be",
        group="World", limits=(0, 1), cost=Cost.CLEAR, automatic=True,
    )  # fmt: skip
    haze: float = param(
        0.0, "Veils the distance in the horizon's colour: the optical depth of 1,000 cells",
        group="World", limits=(0, 10), cost=Cost.CLEAR, automatic=True,
    )  # fmt: skip
    x_ray: bool = param(
        False, "A camera inside a block sees out from the next open space, and not darkness",
        group="World", cost=Cost.CLEAR, automatic=True,
    )  # fmt: skip
    floor: bool = param(
        False, "A level floor under the world", group="World", cost=Cost.CLEAR, automatic=True
    )
