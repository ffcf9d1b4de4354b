"""The parts of glTF 2.0's JSON that a still picture needs, with the specification's defaults."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, field

from engine.errors import UserError
from engine.formats.models.model import BLACK, WHITE, Vector

T = TypeVar("T")
Index = Annotated[int, Meta(ge=0, le=1 << 53)]
Vector4 = tuple[float, float, float, float]

SUPPORTED_EXTENSIONS = frozenset(
    {
        "EXT_mesh_gpu_instancing",
        "EXT_meshopt_compression",
        "EXT_texture_webp",
        "KHR_draco_mesh_compression",
        "KHR_lights_punctual",
        "KHR_materials_emissive_strength",
        "KHR_materials_ior",
        "KHR_materials_pbrSpecularGlossiness",
        "KHR_materials_specular",
        "KHR_materials_transmission",
        "KHR_materials_unlit",
        "KHR_materials_volume",
        "KHR_mesh_quantization",
        "KHR_meshopt_compression",
        "KHR_texture_transform",
    }
)


def pick(items: Sequence[T], index: int, kind: str) -> T:
    if index >= len(items):
        raise UserError(f"the {kind} index {index} is out of range: there are {len(items)}")
    return items[index]


class Part(msgspec.Struct, frozen=True, rename="camel"):
    pass


class Buffer(Part, frozen=True):
    byte_length: Index
    uri: str | None = None


class Span(Part, frozen=True):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0


class Meshopt(Span, frozen=True, kw_only=True):
    byte_stride: Index
    count: Index
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class ViewExtensions(Part, frozen=True):
    meshopt: Meshopt | None = field(name="KHR_meshopt_compression", default=None)
    older_meshopt: Meshopt | None = field(name="EXT_meshopt_compression", default=None)


class BufferView(Span, frozen=True):
    byte_stride: Index = 0
    extensions: ViewExtensions = ViewExtensions()


class SparseValues(Part, frozen=True):
    buffer_view: Index
    byte_offset: Index = 0


class SparseIndices(SparseValues, frozen=True, kw_only=True):
    component_type: Literal[5121, 5123, 5125]


class Sparse(Part, frozen=True):
    count: Index
    indices: SparseIndices
    values: SparseValues


class Accessor(Part, frozen=True):
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    count: Index
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Draco(Part, frozen=True):
    buffer_view: Index
    attributes: dict[str, Index]


class PrimitiveExtensions(Part, frozen=True):
    draco: Draco | None = field(name="KHR_draco_mesh_compression", default=None)


class Primitive(Part, frozen=True):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: tuple[dict[str, Index], ...] = ()
    extensions: PrimitiveExtensions = PrimitiveExtensions()


class Mesh(Part, frozen=True):
    primitives: tuple[Primitive, ...] = ()
    weights: tuple[float, ...] = ()


class Skin(Part, frozen=True):
    joints: tuple[Index, ...]
    inverse_bind_matrices: Index | None = None


class Instancing(Part, frozen=True):
    attributes: dict[str, Index] = {}


class LightUse(Part, frozen=True):
    light: Index


class NodeExtensions(Part, frozen=True):
    instancing: Instancing | None = field(name="EXT_mesh_gpu_instancing", default=None)
    light: LightUse | None = field(name="KHR_lights_punctual", default=None)


class Node(Part, frozen=True):
    children: tuple[Index, ...] = ()
    matrix: Annotated[tuple[float, ...], Meta(min_length=16, max_length=16)] | None = None
    translation: Vector = (0.0, 0.0, 0.0)
    rotation: Vector4 = (0.0, 0.0, 0.0, 1.0)
    scale: Vector = (1.0, 1.0, 1.0)
    mesh: Index | None = None
    skin: Index | None = None
    camera: Index | None = None
    weights: tuple[float, ...] = ()
    extensions: NodeExtensions = NodeExtensions()


class Scene(Part, frozen=True):
    nodes: tuple[Index, ...] = ()


class Perspective(Part, frozen=True):
    yfov: float


class Orthographic(Part, frozen=True):
    ymag: float


class Camera(Part, frozen=True):
    perspective: Perspective | None = None
    orthographic: Orthographic | None = None


class Spot(Part, frozen=True):
    inner_cone_angle: float = 0.0
    outer_cone_angle: float = math.pi / 4


class Light(Part, frozen=True):
    type: Literal["point", "spot", "directional"]
    color: Vector = WHITE
    intensity: float = 1.0
    range: float = 0.0
    spot: Spot = Spot()


class Lights(Part, frozen=True):
    lights: tuple[Light, ...] = ()


class Image(Part, frozen=True):
    uri: str | None = None
    buffer_view: Index | None = None
    name: str | None = None


class Sampler(Part, frozen=True):
    mag_filter: int | None = None
    wrap_s: int | None = None
    wrap_t: int | None = None


class ImageUse(Part, frozen=True):
    source: Index | None = None


class TextureExtensions(Part, frozen=True):
    webp: ImageUse = field(name="EXT_texture_webp", default=ImageUse())


class Texture(ImageUse, frozen=True):
    sampler: Index | None = None
    extensions: TextureExtensions = TextureExtensions()


class TextureTransform(Part, frozen=True):
    offset: tuple[float, float] = (0.0, 0.0)
    rotation: float = 0.0
    scale: tuple[float, float] = (1.0, 1.0)
    tex_coord: Index | None = None


class MapExtensions(Part, frozen=True):
    transform: TextureTransform = field(name="KHR_texture_transform", default=TextureTransform())


class Map(Part, frozen=True):
    index: Index
    tex_coord: Index = 0
    scale: float = 1.0  # of a normal map
    extensions: MapExtensions = MapExtensions()


class MetallicRoughness(Part, frozen=True):
    base_color_factor: Vector4 = (1.0, 1.0, 1.0, 1.0)
    base_color_texture: Map | None = None
    metallic_factor: float = 1.0
    roughness_factor: float = 1.0
    metallic_roughness_texture: Map | None = None


class SpecularGlossiness(Part, frozen=True):
    diffuse_factor: Vector4 = (1.0, 1.0, 1.0, 1.0)
    diffuse_texture: Map | None = None
    specular_factor: Vector = WHITE
    glossiness_factor: float = 1.0
    specular_glossiness_texture: Map | None = None


class EmissiveStrength(Part, frozen=True):
    emissive_strength: float = 1.0


class Transmission(Part, frozen=True):
    transmission_factor: float = 0.0
    transmission_texture: Map | None = None


class Volume(Part, frozen=True):
    thickness_factor: float = 0.0
    attenuation_distance: float = math.inf
    attenuation_color: Vector = WHITE


class Ior(Part, frozen=True):
    ior: float = 1.5


class Specular(Part, frozen=True):
    specular_factor: float = 1.0
    specular_texture: Map | None = None
    specular_color_factor: Vector = WHITE
    specular_color_texture: Map | None = None


class MaterialExtensions(Part, frozen=True):
    glow: EmissiveStrength = field(
        name="KHR_materials_emissive_strength", default=EmissiveStrength()
    )
    transmission: Transmission = field(name="KHR_materials_transmission", default=Transmission())
    volume: Volume = field(name="KHR_materials_volume", default=Volume())
    ior: Ior = field(name="KHR_materials_ior", default=Ior())
    specular: Specular = field(name="KHR_materials_specular", default=Specular())
    unlit: Part | None = field(name="KHR_materials_unlit", default=None)
    glossy: SpecularGlossiness | None = field(
        name="KHR_materials_pbrSpecularGlossiness", default=None
    )


class Material(Part, frozen=True):
    pbr_metallic_roughness: MetallicRoughness = MetallicRoughness()
    normal_texture: Map | None = None
    emissive_texture: Map | None = None
    emissive_factor: Vector = BLACK
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    extensions: MaterialExtensions = MaterialExtensions()


class Asset(Part, frozen=True):
    version: str | float


class Preamble(Part, frozen=True):
    """What says whether the rest can be understood."""

    asset: Asset | None = None
    extensions_required: tuple[str, ...] = ()


class DocumentExtensions(Part, frozen=True):
    punctual: Lights = field(name="KHR_lights_punctual", default=Lights())


class Document(Preamble, frozen=True):
    extensions_used: tuple[str, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    cameras: tuple[Camera, ...] = ()
    images: tuple[Image, ...] = ()
    materials: tuple[Material, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    nodes: tuple[Node, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    scene: Index | None = None
    scenes: tuple[Scene, ...] = ()
    skins: tuple[Skin, ...] = ()
    textures: tuple[Texture, ...] = ()
    extensions: DocumentExtensions = DocumentExtensions()
