"""Builds MagicaVoxel files as the format's description has them, with none of the writer's code."""

import struct

import numpy as np


def ints(*numbers):
    return struct.pack(f"<{len(numbers)}i", *numbers)


def chunk(tag, content=b"", children=b""):
    return tag.encode() + ints(len(content), len(children)) + content + children


def table(**pairs):
    """The keys gain the format's underscore."""
    texts = [text.encode() for key, value in pairs.items() for text in (f"_{key}", str(value))]
    return ints(len(pairs)) + b"".join(ints(len(text)) + text for text in texts)


def vox(*chunks, version=200):
    return b"VOX " + ints(version) + chunk("MAIN", children=b"".join(chunks))


def model(size, *voxels):
    rows = np.array(voxels, np.uint8).reshape(-1, 4)
    return chunk("SIZE", ints(*size)) + chunk("XYZI", ints(len(rows)) + rows.tobytes())


def dot(kind=1):
    return model((1, 1, 1), (0, 0, 0, kind))


def transform(node, child, *frames, layer=0, **attributes):
    frames = [table(**frame) for frame in frames or [{}]]
    fields = ints(child, -1, layer, len(frames))
    return chunk("nTRN", ints(node) + table(**attributes) + fields + b"".join(frames))


def group(node, *children):
    return chunk("nGRP", ints(node) + table() + ints(len(children), *children))


def shape(node, *frames):
    """Each frame is a model's number, or that and the frame's."""
    parts = [
        ints(each[0]) + table(f=each[1]) if isinstance(each, tuple) else ints(each) + table()
        for each in frames
    ]
    return chunk("nSHP", ints(node) + table() + ints(len(parts)) + b"".join(parts))


def scene(*objects):
    """A graph of one group. Each object is a model's number and a translation."""
    nodes = range(2, 2 + 2 * len(objects), 2)
    placed = [
        transform(node, node + 1, {"t": place}) + shape(node + 1, number)
        for node, (number, place) in zip(nodes, objects, strict=True)
    ]
    return transform(0, 1, layer=-1) + group(1, *nodes) + b"".join(placed)


def layer(number, **attributes):
    return chunk("LAYR", ints(number) + table(**attributes) + ints(-1))


def material(kind, **attributes):
    return chunk("MATL", ints(kind) + table(**attributes))


def old_material(kind, type_, weight, present, *values):
    return chunk("MATT", struct.pack(f"<iifI{len(values)}f", kind, type_, weight, present, *values))
