"""A 3D scene as plain arrays. Every reader gives one, and so does each built-in scene.

Space is right-handed, in the file's own units. Colours are linear Rec. 709.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from numpy.typing import NDArray

Vector = tuple[float, float, float]
Wrap = Literal["repeat", "clamp", "mirror"]

WHITE: Vector = (1.0, 1.0, 1.0)
BLACK: Vector = (0.0, 0.0, 0.0)
MAX_TRIANGLES = 20_000_000  # after instancing


@dataclass(frozen=True, eq=False)
class Texture:
    """A picture, and how it lies on a surface. Its use decides whether it is sRGB or linear."""

    texels: NDArray[Any]  # uint8 [height, width, 4], straight alpha; (u, v) = (0, 0) is top left
    uv_set: int = 0  # 0 or 1
    # Two rows, which take (u, v, 1) to the coordinates that are looked up.
    transform: tuple[Vector, Vector] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0))
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    is_smooth: bool = True


@dataclass(frozen=True, eq=False)
class Material:
    """glTF's metallic-roughness model. The defaults make it Lambertian.

    A mirror has `metallic` 1 and `roughness` 0, and a GGX metal more roughness. Plastic has
    `specular` 1. Glass has that, `transmission` 1 and `is_solid`. Each map multiplies its factor.
    """

    colour: Vector = (0.8, 0.8, 0.8)
    metallic: float = 0.0
    roughness: float = 1.0  # the root of GGX's alpha
    specular: float = 0.0  # the strength of a non-metal's reflection
    specular_colour: Vector = WHITE  # scales that reflection as seen head on; may pass 1
    ior: float = 1.5
    transmission: float = 0.0
    is_solid: bool = False  # light bends into it, rather than passing through a thin sheet
    absorption: Vector = BLACK  # inside a solid, for each unit of length
    emission: Vector = BLACK  # radiance
    emits_both_ways: bool = True  # or only from the front; every surface scatters on both sides
    hides_back: bool = False  # from the camera, as viewers do with glTF's single-sided materials
    is_unlit: bool = False  # it shows its colour, whatever the light
    alpha: float = 1.0
    alpha_mode: Literal["opaque", "mask", "blend"] = "opaque"
    alpha_cutoff: float = 0.5
    normal_scale: float = 1.0

    colour_map: Texture | None = None  # sRGB, with alpha
    emission_map: Texture | None = None  # sRGB
    specular_colour_map: Texture | None = None  # sRGB
    metallic_roughness_map: Texture | None = None  # roughness in green, metallic in blue
    normal_map: Texture | None = None  # red points right in the picture, and green up
    transmission_map: Texture | None = None  # red
    specular_map: Texture | None = None  # alpha


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles of one material, in world space. The front is where corners run anticlockwise."""

    positions: NDArray[Any]  # finite floats [V, 3]; float64 keeps a far-off model's detail
    faces: NDArray[Any]  # integers [F, 3], each below V
    material: Material
    normals: NDArray[Any] | None = None  # [V, 3], of any length; without them, faces are flat
    tangents: NDArray[Any] | None = None  # [V, 4] as in glTF; without them, they follow the UVs
    uvs: tuple[NDArray[Any], ...] = ()  # up to two of [V, 2]
    colours: NDArray[Any] | None = None  # [V, 4], which multiply the colour and the alpha


@dataclass(frozen=True)
class Sphere:
    """Maps wrap it as they would a globe, whose north is +y."""

    centre: Vector
    radius: float
    material: Material


@dataclass(frozen=True)
class Light:
    """A light of no size, as in KHR_lights_punctual."""

    kind: Literal["point", "spot", "directional"]
    intensity: Vector  # radiant intensity; for a directional light, irradiance
    position: Vector = (0.0, 0.0, 0.0)
    direction: Vector = (0.0, 0.0, -1.0)  # the way that the light travels; unit length
    cone: tuple[float, float] = (0.0, 45.0)  # degrees from the axis: full within, dark beyond
    reach: float | None = None  # the distance by which it has faded out


@dataclass(frozen=True)
class Camera:
    position: Vector
    direction: Vector  # unit length
    up: Vector = (0.0, 1.0, 0.0)
    distance: float | None = None  # to the point looked at, if the file names one
    fov: float = 40.0  # vertical, in degrees
    orthographic_height: float | None = None  # of the whole view; `fov` then has no part
    aperture: float = 0.0  # the lens's diameter
    blades: int = 0  # 0 for a round aperture
    focus_point: Vector | None = None  # by default, the point looked at
    tilt: float = 0.0  # degrees by which the plane of focus leans back, its top going away
    swing: float = 0.0  # degrees by which its right side turns away
    shift: tuple[float, float] = (0.0, 0.0)  # of the view, right and up, in picture heights


@dataclass
class Model:
    meshes: list[Mesh] = field(default_factory=list)
    spheres: list[Sphere] = field(default_factory=list)
    lights: list[Light] = field(default_factory=list)
    cameras: list[Camera] = field(default_factory=list)
    up_axis: Literal["y", "z"] = "y"
    # A built-in sky, "none", or a picture's absolute path. None leaves it to the renderer.
    environment: str | None = None
    environment_rotation: float = 0.0  # degrees about the up axis
    environment_strength: float = 1.0
    exposure: float | None = None  # in stops. None leaves it to the renderer
    warnings: list[str] = field(default_factory=list)  # what was missing, though the file opened
