"""Opens a glTF or GLB file, and turns its buffers and accessors into arrays."""

import base64
import struct
from collections.abc import Container as Choices
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

import msgspec
import numpy as np

from engine.errors import UserError
from engine.formats.files import about, decode
from engine.formats.models.geometry import Array, check_indices
from engine.formats.models.gltf import schema
from engine.formats.models.gltf.compression import decode_meshopt
from engine.formats.models.gltf.schema import pick
from engine.formats.models.references import locate, read_file

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MAX_UNSTORED = 1 << 20  # elements of an accessor whose count no stored data bears out
_ACCESSORS_KEPT = 32  # enough for neighbouring primitives to share their vertices
_GLB_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")


class Container:
    """A document and its data, each part of which is read when first needed."""

    def __init__(self, path: Path) -> None:
        data = read_file(path)
        text, self._binary_chunk = _split_glb(data) if data.startswith(b"glTF") else (data, None)
        self.document = _parse(decode(text))
        self.folder = path.parent
        self._buffers: dict[Path | bytes, memoryview] = {}
        self._buffer_sources: dict[int, Path | bytes] = {}
        self._views: dict[int, memoryview] = {}
        self._accessors: dict[int, Array] = {}

    def resolve(self, uri: str) -> Path | bytes:
        if not is_embedded(uri):
            return locate(self.folder, unquote(uri))
        kind, _, content = uri.partition(",")
        data = unquote_to_bytes(content)
        try:
            return base64.b64decode(data + b"==") if kind.endswith(";base64") else data
        except ValueError:
            raise UserError("its base64 data is cut off or damaged") from None

    def view(self, index: int) -> memoryview:
        if index not in self._views:
            view = pick(self.document.buffer_views, index, "buffer view")
            packed = view.extensions.meshopt or view.extensions.older_meshopt
            if packed and not self._has_fallback(view):
                self._views[index] = decode_meshopt(packed, self._span(packed))
            else:
                self._views[index] = self._span(view)
        return self._views[index]

    def count(self, index: int) -> int:
        return pick(self.document.accessors, index, "accessor").count

    def accessor(
        self, index: int, use: str, widths: Choices[int], count: int | None = None
    ) -> Array:
        """The accessor as [count, width]. Normalised integers become floats."""
        accessor = pick(self.document.accessors, index, "accessor")
        with about(f"accessor {index} ({use})"):
            if _WIDTHS.get(accessor.type, 0) not in widths:
                raise UserError(f"it cannot be of type {accessor.type}")
            if count not in (None, accessor.count):
                raise UserError(f"it has {accessor.count:,} elements, where {count:,} are needed")
            if accessor.buffer_view is None and count is None and accessor.count > _MAX_UNSTORED:
                raise UserError(f"it claims {accessor.count:,} elements, but has no buffer view")
            if index not in self._accessors:
                if len(self._accessors) == _ACCESSORS_KEPT:
                    del self._accessors[next(iter(self._accessors))]
                self._accessors[index] = normalised(self._stored(accessor), accessor)
        return self._accessors[index]

    def _stored(self, accessor: schema.Accessor) -> Array:
        kind, width = accessor.component_type, _WIDTHS[accessor.type]
        if accessor.buffer_view is None:
            values = np.zeros((accessor.count, width), _COMPONENTS[kind])
        else:
            place = schema.SparseValues(accessor.buffer_view, accessor.byte_offset)
            values = self._rows(place, kind, accessor.count, width)
        if sparse := accessor.sparse:
            rows = self._rows(sparse.indices, sparse.indices.component_type, sparse.count, 1)
            check_indices(rows, accessor.count, "sparse")
            values = values.copy()
            values[rows[:, 0]] = self._rows(sparse.values, kind, sparse.count, width)
        return values

    def _rows(self, place: schema.SparseValues, kind: int, count: int, width: int) -> Array:
        data, dtype = self.view(place.buffer_view), np.dtype(_COMPONENTS[kind])
        size = width * dtype.itemsize
        stride = self.document.buffer_views[place.buffer_view].byte_stride or size
        if stride < size:
            raise UserError(f"its elements of {size} bytes do not fit a stride of {stride}")
        if count == 0:
            return np.zeros((0, width), dtype)
        if place.byte_offset + (count - 1) * stride + size > len(data):
            raise UserError("it runs past the end of its buffer view")
        return np.ndarray((count, width), dtype, data, place.byte_offset, (stride, dtype.itemsize))

    def _has_fallback(self, view: schema.BufferView) -> bool:
        is_required = any("meshopt" in name for name in self.document.extensions_required)
        buffer = pick(self.document.buffers, view.buffer, "buffer")
        return not is_required and (buffer.uri is not None or self._is_binary_chunk(view.buffer))

    def _is_binary_chunk(self, buffer: int) -> bool:
        return buffer == 0 and self._binary_chunk is not None

    def _span(self, span: schema.Span) -> memoryview:
        data, end = self._buffer(span.buffer), span.byte_offset + span.byte_length
        if end > len(data):
            raise UserError(
                f"buffer {span.buffer} is cut off: it has {len(data):,} bytes of {end:,} needed"
            )
        return data[span.byte_offset : end]

    def _buffer(self, index: int) -> memoryview:
        uri = pick(self.document.buffers, index, "buffer").uri
        if uri is None:
            if index or self._binary_chunk is None:
                raise UserError(f"buffer {index} has no data")
            return self._binary_chunk
        with about(f"buffer {index}" if is_embedded(uri) else unquote(uri)):
            if index not in self._buffer_sources:
                self._buffer_sources[index] = self.resolve(uri)
            source = self._buffer_sources[index]
            if source not in self._buffers:
                data = source if isinstance(source, bytes) else read_file(source)
                self._buffers[source] = memoryview(data)
        return self._buffers[source]


def is_embedded(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def normalised(values: Array, accessor: schema.Accessor) -> Array:
    if not accessor.normalized or values.dtype.kind == "f":
        return values
    return np.asarray(np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1))


def _split_glb(data: bytes) -> tuple[bytes, memoryview | None]:
    if len(data) < _GLB_HEADER.size:
        raise UserError("it is cut off within its header")
    _, version, length = _GLB_HEADER.unpack_from(data)
    if version != 2:
        raise UserError(f"it is GLB version {version}, and only version 2 is supported")
    if length > len(data):
        raise UserError(f"it is cut off: it has {len(data):,} bytes of {length:,}")
    chunks: dict[bytes, memoryview] = {}
    offset = _GLB_HEADER.size
    for _ in range(2):  # any later chunks belong to extensions
        if offset + _CHUNK_HEADER.size <= length:
            size, kind = _CHUNK_HEADER.unpack_from(data, offset)
            offset += _CHUNK_HEADER.size + size
            if offset > len(data):
                raise UserError("it is cut off: a chunk runs past the end of the file")
            chunks[kind] = memoryview(data)[offset - size : offset]
    if b"JSON" not in chunks:
        raise UserError("it has no JSON chunk")
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")


def _parse(text: str) -> schema.Document:
    if not text.lstrip().startswith("{"):
        raise UserError("it is not a glTF file")
    try:
        preamble = msgspec.json.decode(text, type=schema.Preamble)
        if preamble.asset is None:
            raise UserError("it is not a glTF 2 file: it has no 'asset'")
        if str(preamble.asset.version).partition(".")[0] != "2":
            raise UserError(f"it is glTF {preamble.asset.version}, and only glTF 2 is supported")
        if lacking := sorted(set(preamble.extensions_required) - schema.SUPPORTED_EXTENSIONS):
            raise UserError(f"it requires an extension that is not supported: {', '.join(lacking)}")
        # Lax, because the specification lets an integer be written as 1.0.
        return msgspec.json.decode(text, type=schema.Document, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(f"it is not valid glTF: {error}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"its JSON is cut off or damaged: {error}") from None
