"""Decodes Draco meshes and meshopt buffer views."""

import numpy as np

from engine.errors import UserError
from engine.formats.models.geometry import Array, check_triangle_count
from engine.formats.models.gltf import schema

# The library aborts the program on a stride that these do not allow.
_FILTER_STRIDES = {"OCTAHEDRAL": (4, 8), "QUATERNION": (8,), "COLOR": (4, 8)}
_ATTRIBUTE_STRIDES = range(4, 257, 4)
_MAX_MESHOPT_RATIO = 1024  # at best, two bits stand for a block of 256 bytes


def decode_draco(draco: schema.Draco, data: memoryview) -> tuple[Array, dict[str, Array]]:
    """The faces, and the attributes under their glTF names."""
    import DracoPy

    try:
        mesh = DracoPy.decode(bytes(data))
        faces = np.asarray(mesh.faces).reshape(-1, 3)
        stored = {part["unique_id"]: part["data"] for part in mesh.attributes}
    except Exception:  # the binding raises many kinds, with no common base
        raise UserError("its Draco data is cut off or damaged") from None
    check_triangle_count(len(faces))
    for name, key in draco.attributes.items():
        if stored.get(key) is None:
            raise UserError(f"its Draco data lacks the attribute {name}")
    return faces, {name: stored[key] for name, key in draco.attributes.items()}


def decode_meshopt(packed: schema.Meshopt, data: memoryview) -> memoryview:
    try:
        import meshoptimizer
    except ImportError:
        raise UserError(
            'its compression needs the `meshopt` extra: in the checkout, pip install ".[meshopt]"'
        ) from None

    _check_layout(packed, len(data))
    count, stride = packed.count, packed.byte_stride
    try:
        if packed.mode == "ATTRIBUTES":
            values = meshoptimizer.decode_vertex_buffer(count, stride, data)
        else:
            decoder = {
                "TRIANGLES": meshoptimizer.decode_index_buffer,
                "INDICES": meshoptimizer.decode_index_sequence,
            }[packed.mode]
            values = decoder(count, 4, data).astype(f"<u{stride}")  # it mispacks 2-byte indices
    except (RuntimeError, ValueError):
        raise UserError("its meshopt data is cut off or damaged") from None
    if packed.filter == "COLOR":
        values = _from_ycocg(values.view(f"<u{stride // 4}").reshape(-1, 4))
    elif packed.filter != "NONE":
        unfilter = {
            "OCTAHEDRAL": meshoptimizer.decode_filter_oct,
            "QUATERNION": meshoptimizer.decode_filter_quat,
            "EXPONENTIAL": meshoptimizer.decode_filter_exp,
        }[packed.filter]
        values = unfilter(values, count, stride)
    return memoryview(values.reshape(-1).view(np.uint8))


def _check_layout(packed: schema.Meshopt, size: int) -> None:
    count, stride = packed.count, packed.byte_stride
    if packed.mode == "ATTRIBUTES":
        is_valid = stride in _FILTER_STRIDES.get(packed.filter, _ATTRIBUTE_STRIDES)
    else:
        is_whole = packed.mode == "INDICES" or count % 3 == 0
        is_valid = is_whole and stride in (2, 4) and packed.filter == "NONE"
    if not is_valid or not 0 < count * stride <= size * _MAX_MESHOPT_RATIO:
        raise UserError("its meshopt count, stride, mode and filter do not fit its data")


def _from_ycocg(stored: Array) -> Array:
    """KHR_meshopt_compression's colour filter, which the library's binding lacks."""
    luma, marked_alpha = stored[:, [0, 3]].astype(np.int32).T
    orange, green = stored.view(f"<i{stored.itemsize}")[:, 1:3].astype(np.int32).T
    top = (1 << np.frexp(marked_alpha | 1)[1]) - 1  # alpha's highest bit marks the precision
    alpha = marked_alpha & top >> 1
    rgba = [luma + orange - green, luma + green, luma - orange - green, alpha << 1 | alpha & 1]
    scaled = np.stack(rgba, axis=1) * (np.iinfo(stored.dtype).max / top[:, None])
    return np.asarray(scaled + 0.5, stored.dtype)
