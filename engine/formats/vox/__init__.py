"""MagicaVoxel files."""

from engine.formats.vox.reader import load_vox, read_vox
from engine.formats.vox.writer import write_vox

__all__ = ["load_vox", "read_vox", "write_vox"]
