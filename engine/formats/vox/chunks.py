"""The container: tagged chunks, and the numbers and dictionaries inside them."""

import math
import struct
from collections.abc import Iterator, Mapping
from typing import Any

from engine.errors import UserError

MAGIC = b"VOX "
MODEL_SIDE = 256  # a voxel's coordinates are bytes
HEADER = struct.Struct("<4sII")  # a tag, then the bytes of content and of children

Attributes = Mapping[str, str]


def damaged(cause: str) -> UserError:
    return UserError(f"it is damaged: {cause}")


class Chunk:
    """A chunk's content, read from front to back."""

    def __init__(self, tag: str, content: memoryview) -> None:
        self.tag = tag
        self.unread = content

    def take(self, count: int) -> memoryview:
        if not 0 <= count <= len(self.unread):
            raise damaged(f"its {self.tag} chunk holds less than it declares")
        taken, self.unread = self.unread[:count], self.unread[count:]
        return taken

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def integer(self) -> int:
        return int.from_bytes(self.take(4), "little", signed=True)

    def count(self) -> int:
        return int.from_bytes(self.take(4), "little")

    def attributes(self) -> Attributes:
        return {self._text(): self._text() for _ in range(self.count())}

    def _text(self) -> str:
        return str(self.take(self.count()), "utf-8", "replace")


def chunks_of(data: bytes) -> Iterator[Chunk]:
    """The children of the file's main chunk."""
    _check_magic(data)
    view = memoryview(data)
    main, position, end = _chunk_at(view, len(MAGIC) + 4)
    if main.tag != "MAIN":
        raise damaged("it has no MAIN chunk")
    if position == end:  # some exporters never fill in the length
        end = len(data)
    while position < end:
        chunk, _, position = _chunk_at(view, position)
        yield chunk


def _chunk_at(view: memoryview, position: int) -> tuple[Chunk, int, int]:
    """A chunk, and where its children start and end."""
    start = end = position + HEADER.size
    if end <= len(view):
        tag, content, children = HEADER.unpack_from(view, position)
        end += content + children
    if end > len(view):
        raise UserError(f"it is cut off: it has {len(view):,} bytes, and needs at least {end:,}")
    return Chunk(tag.decode("latin-1"), view[start : end - children]), end - children, end


def _check_magic(data: bytes) -> None:
    if not data:
        raise UserError("the file is empty")
    if MAGIC.startswith(data[: len(MAGIC)]):
        return
    # Those have no signature: three sides, a byte for each cell, and 256 colours.
    if len(data) > 12 and len(data) == 12 + math.prod(struct.unpack_from("<3I", data)) + 768:
        raise UserError("it is a SLAB6 or Build engine .vox file, not a MagicaVoxel one")
    raise UserError("it is not a MagicaVoxel file, which would start with 'VOX '")


def integers(attributes: Attributes, key: str, default: tuple[int, ...]) -> tuple[int, ...]:
    """An attribute that holds as many 32-bit whole numbers as its default."""
    if key not in attributes:
        return default
    try:
        layout = struct.Struct(f"<{len(default)}i")
        return layout.unpack(layout.pack(*map(int, attributes[key].split())))
    except (ValueError, struct.error):
        raise unreadable(attributes, key) from None


def unreadable(attributes: Attributes, key: str) -> UserError:
    return damaged(f"{attributes[key][:40]!r} is no value for {key}")


def packed(tag: str, *fields: int | bytes | Attributes) -> bytes:
    content = b"".join(map(_packed_field, fields))
    return HEADER.pack(tag.encode(), len(content), 0) + content


def _packed_field(field: int | bytes | Attributes) -> bytes:
    if isinstance(field, bytes):
        return field
    if isinstance(field, int):
        return struct.pack("<i", field)
    texts = (text.encode() for pair in field.items() for text in pair)
    return _packed_field(len(field)) + b"".join(_packed_field(len(text)) + text for text in texts)
