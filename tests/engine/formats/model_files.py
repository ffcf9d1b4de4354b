"""Writes small model files for the readers' tests, and measures what is read back."""

import base64
import json
import struct

import numpy as np
import OpenImageIO

from engine.formats.models import read_model

TRIANGLE = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], "f4")
SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], "f4")

_COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def public_files(folder, prefix):
    files = json.loads((folder / "facts.json").read_text("utf-8"))["files"]
    chosen = [(folder / name, facts) for name, facts in files.items() if name.startswith(prefix)]
    assert chosen
    return chosen


def corners(model):
    return np.concatenate([mesh.positions[mesh.faces] for mesh in model.meshes])


def area_vectors(model):
    a, b, c = corners(model).swapaxes(0, 1)
    return np.cross(b - a, c - a) / 2


def area(model):
    return np.linalg.norm(area_vectors(model), axis=1).sum()


def bounds(model):
    points = np.concatenate([mesh.positions for mesh in model.meshes])
    return np.array([points.min(axis=0), points.max(axis=0)])


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def read_saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_model(path)


def save_picture(path, pixels, dtype="u1", **attributes):
    pixels = np.array(pixels, dtype)
    height, width, channels = pixels.shape
    spec = OpenImageIO.ImageSpec(width, height, channels, pixels.dtype.name.removesuffix("32"))
    for name, value in {"oiio:UnassociatedAlpha": 1, **attributes}.items():
        spec.attribute(name, value)
    path.parent.mkdir(parents=True, exist_ok=True)
    output = OpenImageIO.ImageOutput.create(str(path))
    assert output.open(str(path), spec)
    assert output.write_image(pixels)
    output.close()
    return path


class Gltf:
    """A glTF file, built up part by part."""

    def __init__(self, folder):
        self.folder = folder
        self.json = {"asset": {"version": "2.0"}}
        self.blob = b""

    def add(self, kind, **fields):
        self.json.setdefault(kind, []).append(fields)
        return len(self.json[kind]) - 1

    def view(self, data, **fields):
        start = len(self.blob)
        self.blob += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **fields)

    def accessor(self, values, dtype="f4", **fields):
        values = np.array(values, dtype).reshape(len(values), -1)
        if "bufferView" not in fields:
            fields["bufferView"] = self.view(values.tobytes())
        elif fields["bufferView"] is None:
            del fields["bufferView"]
        kinds = {"componentType": _COMPONENTS[dtype], "type": _TYPES[values.shape[1]]}
        return self.add("accessors", **{"count": len(values), **kinds, **fields})

    def mesh(self, indices=None, **parts):
        """Names in capitals are attributes, as values or as accessors' indices."""
        attributes = {
            name: values if isinstance(values, int) else self.accessor(values)
            for name, values in {"POSITION": TRIANGLE, **parts}.items()
            if name.isupper()
        }
        fields = {name: value for name, value in parts.items() if not name.isupper()}
        if indices is not None:
            fields["indices"] = indices if type(indices) is int else self.accessor(indices, "u2")
        return self.add("meshes", primitives=[{"attributes": attributes, **fields}])

    def show(self, indices=None, **parts):
        self.add("nodes", mesh=self.mesh(indices, **parts))
        return self

    def texture(self, pixels=(((10, 20, 30, 40),),), suffix=".png", **fields):
        data = save_picture(self.folder / f"scratch{suffix}", pixels).read_bytes()
        image = self.add("images", bufferView=self.view(data))
        return self.add("textures", source=image, **fields)

    def glb(self):
        document = {"buffers": [{"byteLength": len(self.blob)}], **self.json}
        text = json.dumps(document).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self.blob), b"BIN\0") + self.blob
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def embedded(self):
        uri = f"data:application/octet-stream;base64,{base64.b64encode(self.blob).decode()}"
        return {"buffers": [{"byteLength": len(self.blob), "uri": uri}], **self.json}

    def read(self):
        return read_saved(self.folder / "model.glb", self.glb())

    def read_material(self, **fields):
        self.json["nodes"] = []
        return self.show(material=self.add("materials", **fields)).read().meshes[0].material
