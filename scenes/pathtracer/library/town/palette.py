"""The town's paint box, in linear light."""

import numpy as np

from engine.device import Array


def _mix(codes: str) -> Array:
    """Colours from sRGB hex codes."""
    levels = np.array([list(bytes.fromhex(code)) for code in codes.split()]) / 255
    return np.asarray(levels**2.2)


WHITE, CREAM, STONE, BRICK, SLATE, BLACK = _mix("e6e4de e2d3b0 bfb29a a85a3e 4a5260 1e1f22")
RED, YELLOW, BLUE, GREEN, COPPER = _mix("c8261e e8b41c 1c5cb0 1c7048 4a9c88")
TIMBER, BARK, SKIN, PANE, POOL = _mix("b0824c 5c4028 dca880 24384c 38a8cc")
TARMAC, PAVING, COBBLES, BALLAST, WATER = _mix("56585e aca69c b8a48c 6c645c 146c88")
LAWN, MEADOW, HEDGE, EARTH = _mix("5c9038 7c9e3c 356a2c 7c5838")

WALLS = _mix("e4b848 d8705c 74a8cc e4dcc8 88bc98 dc9444 dc9ca0 c4483c e8d088 4c84b0 e6e0d4 54a4a0")
ROOFS = _mix("b8482c a83c28 c45c30 546070 8c3428 4c5668 3c4c64 c4683c")
GLOSS = _mix("d02820 f0b818 1c60c0 e8e6e0 209060 ec7018 38a8cc e070a0")
BUNTING = np.array([RED, YELLOW, BLUE, GREEN])
LEAVES = _mix("4c8c2c 3c7c30 68a030 84ac34 4c8c2c 347034 5c982c 74a42c 3c7c30 d0a028 c86c24")
NEEDLES = _mix("245c34 2c6838 1e5034")
BLOSSOM = _mix("e8a0b8 ecc4cc")
CROPS = _mix("d8b040 88ac38 e0c428 8c74c0 5c9434 d8a048")
