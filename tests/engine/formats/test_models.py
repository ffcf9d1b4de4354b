"""What holds for every model format."""

import copy
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine import progress
from engine.errors import UserError
from engine.formats.models import SUFFIXES, read_model, references
from tests.engine.formats.model_files import (
    SQUARE,
    Gltf,
    area,
    bounds,
    corners,
    public_files,
    read_saved,
)
from tests.engine.formats.test_meshes import TEXT_STL, binary_stl, dart
from tests.engine.formats.test_scene_files import LAMP

OBJ = (
    "mtllib a.mtl\nv 0 0 0\nv 2 1 0 1 0 0\nv 4 0 0\nv 2 3 0\nv 0 3 0\nvt 0 1\nvn 0 0 1\n"
    "usemtl a\ns 1\nf 1/1/1 2/1/1 -2//1\nf 1 2 3 4 5\n"
)
MTL = "newmtl a\nKd 1 0 0\nKs .5 .5 .5\nNs 10\nd .5\nillum 3\nmap_Kd -s 1 1 -o 0 0 scratch.png\n"
SCENE = f"""{LAMP}
[[objects]]
shape = "box"
size = [1, 2, 3]
[[objects]]
file = "a.obj"
scale = 2
[[lights]]
colour = "#ffeedd"
"""
ODD_VALUES = [None, -1, 0, 1, 2, 3, 5, 0.5, 1 << 40, 1e308, -1e308, "", "nan", [], {}, True, 5121]


def test_public_models_match_their_facts(public_data):
    for path, facts in public_files(public_data, ("gltf/", "obj/")):
        if not facts["triangles"]:
            with pytest.raises(UserError, match="no triangles"):
                read_model(path)
            continue
        model = read_model(path)
        assert len(corners(model)) == facts["triangles"], path
        expected = facts.get("bounds_with_skin_applied", facts["bounds"])
        size = np.abs(expected).max()
        assert_allclose(bounds(model), expected, rtol=0, atol=1e-6 * size, err_msg=str(path))
        if "area" in facts:
            assert area(model) == pytest.approx(facts["area"], 1e-5), path
        assert len(model.cameras) == facts.get("camera_nodes", 0), path
        assert len(model.lights) == facts.get("light_nodes", 0), path
        assert bool(model.warnings) == path.name.startswith(("cube_mtllib", "Sunglasses")), path


def test_importing_the_package_loads_no_reader():
    code = "import sys, engine.formats.models; print(*sys.modules)"
    root = Path(__file__).parents[3]
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).split()
    assert "engine.formats.models" in loaded
    assert not {"msgspec", "OpenImageIO", "DracoPy", "mapbox_earcut"} & set(loaded)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_file_that_is_missing_empty_too_large_or_of_another_kind(tmp_path, suffix, monkeypatch):
    path = tmp_path / f"a{suffix}"
    with pytest.raises(UserError, match="No such file"):
        read_model(path)
    with pytest.raises(UserError, match="empty"):
        read_saved(path, b"")
    with pytest.raises(UserError, match=r"not (a|an|valid|STL)\b|is it a"):
        read_saved(path, b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    monkeypatch.setattr(references, "MAX_FILE_BYTES", 100)
    with pytest.raises(UserError, match="limit"):
        read_model(path)


def test_an_unknown_suffix(tmp_path):
    with pytest.raises(UserError, match=r"must be one of \.gltf"):
        read_saved(tmp_path / "a.fbx", "Kaydara")


@pytest.mark.parametrize("start", ["file://", "/", "\\"])
def test_urls_and_network_paths_are_not_followed(tmp_path, start):
    library = tmp_path / "a.mtl"  # which each of these names would reach, if it were followed
    library.write_text(MTL)
    model = read_saved(tmp_path / "a.obj", OBJ.replace("a.mtl", f"{start}{library}"))
    assert "never a URL or a network path" in model.warnings[0]
    assert model.meshes[0].material.colour != (1, 0, 0)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs named pipes")
def test_a_pipe_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "a.mtl")
    assert "not a regular file" in read_saved(tmp_path / "a.obj", OBJ).warnings[0]


def test_reading_reports_progress_and_can_be_cancelled(tmp_path):
    def cancel_textures(task, fraction):
        if task == "Decoding textures":
            raise progress.CancelledError

    with progress.listening(cancel_textures), pytest.raises(progress.CancelledError):
        rich_gltf(tmp_path).read()


def rich_gltf(folder):
    gltf = Gltf(folder)
    use = {"index": gltf.texture(sampler=gltf.add("samplers", wrapS=33071)), "texCoord": 0}
    use["extensions"] = {"KHR_texture_transform": {"rotation": 1, "scale": [1, 2]}}
    volume = {"thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": [1, 0.5, 1]}
    glossy = {"glossinessFactor": 1, "specularGlossinessTexture": use}
    extensions = {"KHR_materials_volume": volume, "KHR_materials_pbrSpecularGlossiness": glossy}
    sparse = {"count": 1, "indices": {"bufferView": gltf.view(b"\1"), "componentType": 5121}}
    sparse["values"] = {"bufferView": gltf.view(bytes(12), byteStride=12)}
    mesh = gltf.mesh(
        [0, 1, 2, 3],
        POSITION=SQUARE,
        NORMAL=gltf.accessor(SQUARE, sparse=sparse),
        TANGENT=np.eye(4),
        TEXCOORD_0=SQUARE[:, :2],
        COLOR_0=SQUARE,
        JOINTS_0=gltf.accessor(np.zeros((4, 4)), "u1"),
        WEIGHTS_0=np.eye(4),
        targets=[{"POSITION": 0}],
        mode=6,
        material=gltf.add("materials", normalTexture=use, extensions=extensions),
    )
    skin = gltf.add("skins", joints=[1], inverseBindMatrices=gltf.accessor([np.eye(4)]))
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0, "SCALE": 1}}}
    gltf.add("nodes", mesh=mesh, skin=skin, children=[1, 2], rotation=[0, 0, 0, 1], weights=[1])
    gltf.add("nodes", mesh=mesh, scale=[1, -1, 1], extensions=instancing)
    camera = gltf.add("cameras", perspective={"yfov": 1})
    gltf.add("nodes", camera=camera, extensions={"KHR_lights_punctual": {"light": 0}})
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "spot", "range": 1}]}}
    gltf.add("scenes", nodes=[0])
    return gltf


def opens_soundly(path, content):
    """False if it is refused. Any other error, or a model that breaks its promises, fails."""
    try:
        model = read_saved(path, content)
    except UserError:
        return False
    for mesh in model.meshes:
        assert 0 <= mesh.faces.min() <= mesh.faces.max() < len(mesh.positions)
        for values in (mesh.positions, mesh.normals, mesh.tangents, mesh.colours, *mesh.uvs):
            assert values is None or len(values) == len(mesh.positions)
            assert values is None or np.isfinite(values).all()
    for part in (*model.cameras, *model.lights, *(mesh.material for mesh in model.meshes)):
        for value in vars(part).values():
            assert not isinstance(value, float | tuple) or np.isfinite(value).all()
    return True


def slots(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from slots(value)


@pytest.mark.filterwarnings("error")
def test_a_gltf_with_any_value_changed_opens_or_is_refused(tmp_path):
    rng, whole, opened = random.Random(1), rich_gltf(tmp_path).embedded(), set()
    for _ in range(1000):
        document = copy.deepcopy(whole)
        holder, key = rng.choice(list(slots(document)))
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = rng.choice(ODD_VALUES)
        opened.add(opens_soundly(tmp_path / "a.gltf", json.dumps(document)))
    assert opened == {True, False}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["glb", "obj", "mtl", "toml", "ply", "bin.ply", "stl", "bin.stl"])
def test_a_file_with_bytes_changed_opens_or_is_refused(tmp_path, name):
    faces = [(0, 1, 3), (0, 1, 2, 3)]
    samples = {
        "glb": rich_gltf(tmp_path).glb(),
        "obj": OBJ.encode(),
        "mtl": MTL.encode(),
        "toml": SCENE.encode(),
        "ply": dart(faces),
        "bin.ply": dart(faces, "binary_little_endian"),
        "stl": TEXT_STL.encode(),
        "bin.stl": binary_stl(),
    }
    for other, data in samples.items():
        (tmp_path / f"a.{other}").write_bytes(data)
    pieces = [b"", b"-", b"9" * 25, b"nan", b"1e999", b"/", b"\n", b" ", b"\0", b"\xff", b"0", b"7"]
    rng, opened = random.Random(1), 0
    for _ in range(300):
        data = bytearray(samples[name])
        at, piece = rng.randrange(len(data)), rng.choice([*pieces, rng.randbytes(4)])
        data[at : at + rng.choice([0, 1, len(piece), len(piece)])] = piece
        if name == "mtl":
            (tmp_path / "a.mtl").write_bytes(data)
            opened += opens_soundly(tmp_path / "a.obj", OBJ)
        else:
            opened += opens_soundly(tmp_path / f"a.{name}", bytes(data))
    assert opened
