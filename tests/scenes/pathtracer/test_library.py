import numpy as np
import pytest

from engine.formats.models import shapes
from engine.tracing.skies import SKIES
from scenes.pathtracer.library import SCENES


def triangles(model):
    return sum(len(mesh.faces) for mesh in model.meshes)


def face_normals(mesh):
    a, b, c = mesh.positions[mesh.faces].astype(float).transpose(1, 0, 2)
    return np.cross(b - a, c - a)


def volume(mesh):
    """Positive if the faces look outwards."""
    return (mesh.positions[mesh.faces[:, 0]] * face_normals(mesh)).sum() / 6


def is_closed(mesh):
    """Whether each edge is walked exactly once in each direction."""
    _, welded = np.unique(mesh.positions + 0.0, axis=0, return_inverse=True)
    starts = welded[mesh.faces]
    ends = np.roll(starts, 1, axis=1)
    forwards, backwards = starts * len(welded) + ends, ends * len(welded) + starts
    return np.array_equal(np.unique(forwards), np.sort(backwards, axis=None))


@pytest.mark.parametrize("detail", [0.02, 0.1, 0.5])
@pytest.mark.parametrize("name", SCENES)
def test_a_scene_keeps_to_the_model_contract(name, detail):
    model = SCENES[name](detail, 2**70)
    for mesh in model.meshes:
        assert np.isfinite(mesh.positions).all()
        assert mesh.faces.min() >= 0
        assert mesh.faces.max() < len(mesh.positions) == len(mesh.normals)
        agreement = (mesh.normals[mesh.faces].sum(axis=1) * face_normals(mesh)).sum(axis=1)
        assert (agreement > 0).all()
        if mesh.colours is not None:
            assert mesh.colours.shape == (len(mesh.positions), 4)
            assert ((mesh.colours >= 0) & (mesh.colours <= 1)).all()
            assert (mesh.colours[:, 3] == 1).all()
    (camera,) = model.cameras
    assert np.linalg.norm(camera.direction) == pytest.approx(1)
    assert camera.distance > 0
    assert model.environment in {"none", *SKIES}


@pytest.mark.parametrize("detail", [0.02, 1, 4])
@pytest.mark.parametrize("name", ["cornell", "glass"])
def test_glass_is_closed_and_faces_outwards(name, detail):
    solids = [mesh for mesh in SCENES[name](detail, 0).meshes if mesh.material.is_solid]
    assert solids
    for mesh in solids:
        assert is_closed(mesh)
        assert volume(mesh) > 0


def test_the_cornell_box_has_every_material():
    model = SCENES["cornell"](1, 0)
    materials = [thing.material for thing in (*model.meshes, *model.spheres)]
    assert {m.roughness > 0 for m in materials if m.metallic and not m.specular} == {True, False}
    assert {m.roughness > 0 for m in materials if m.transmission} == {True, False}
    assert any(not (m.metallic or m.specular or any(m.emission)) for m in materials)
    assert any(m.colour_map and m.normal_map and m.metallic_roughness_map for m in materials)
    assert any(any(m.absorption) for m in materials)
    assert any(any(m.emission) for m in materials)


@pytest.mark.parametrize(("detail", "excess"), [(0.02, 1.6), (0.1, 1.01), (1, 1.01)])
def test_the_towns_triangles_follow_its_detail(detail, excess):
    assert 1 <= triangles(SCENES["town"](detail, 0)) / (1e6 * detail) <= excess


def test_the_seed_decides_the_town():
    def fingerprint(seed):
        meshes = SCENES["town"](0.1, seed).meshes
        return hash(tuple(mesh.positions.tobytes() + mesh.colours.tobytes() for mesh in meshes))

    assert fingerprint(3) == fingerprint(3) != fingerprint(4)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (shapes.box(1, 2, 3), 6),
        (shapes.ball(2, 100), 32 * np.pi / 3),
        (shapes.cylinder(2, 3, 100), 12 * np.pi),
        (shapes.prism([(0, 0), (2, 0), (0, 3)], 4), 12),
        (shapes.rounded_box(3, 3, 3, 1, 24), 1 + 6 + 3 * np.pi + 4 * np.pi / 3),
        (shapes.tube(3 * shapes.circle(100)[:, [0, 2, 1]], 1, 100), 6 * np.pi**2),
    ],
)
def test_a_primitive_is_a_solid_of_the_right_volume(shape, expected):
    assert is_closed(shape)
    assert volume(shape) == pytest.approx(expected, rel=0.003)


def test_copies_are_turned_sized_and_painted_only_where_bare():
    dot = shapes.polygon([(1, 0, 0), (1, 1, 0), (1, 0, 1)])
    pair = dot + dot.painted((0, 0, 1))
    copies = pair.copies([(0, 0, 0), (0, 5, 0)], [0, 90], [1, 2], [(1, 0, 0), (0, 1, 0)])
    assert copies.positions[6] == pytest.approx([0, 5, -2], abs=1e-6)
    assert copies.normals[6] == pytest.approx([0, 0, -1], abs=1e-6)
    assert copies.paint[::3, :3].argmax(axis=1).tolist() == [0, 2, 1, 2]
