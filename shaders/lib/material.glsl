// Materials as engine/tracing/materials.py stores them, and their values at a point of a surface.
#include "lib/bsdf.glsl"
#include "lib/maps.glsl"

// Code for a kind of map is compiled only if the scene has one. The rare ones are the last three.
#ifndef HAS_MAPS
#define HAS_MAPS 1
#define HAS_EMISSION_MAPS 1
#define HAS_FINISH_MAPS 1
#define HAS_NORMAL_MAPS 1
#define HAS_RARE_MAPS 1
#endif

const uint EMITS_BOTH_WAYS = 1u;
const uint IS_UNLIT = 2u;
const uint IS_MASKED = 4u;
const uint IS_BLENDED = 8u;

struct Material {
    vec4 colour; // with alpha
    vec4 emission;
    vec4 coat;
    vec4 absorption;
    float metallic;
    float roughness;
    float specular;
    float transmission;
    float solid_ior; // 0 for a thin wall
    float alpha_cutoff;
    float normal_scale;
    uint flags;
    uint colour_map;
    uint emission_map;
    uint metallic_roughness_map;
    uint normal_map;
    uint specular_map;
    uint specular_colour_map;
    uint transmission_map;
    uint sorting_key;
};

layout(std430) readonly buffer Materials { Material materials[]; };

// What a shape says of how it is painted at one point.
struct Paint {
    uint material;
    vec4 uv; // both sets
    vec4 tint;
};

vec4 colour_from(uint map, Paint paint) {
    return HAS_MAPS != 0 ? look_up(map, paint.uv, true) : vec4(1.0);
}

vec4 numbers_from(uint map, Paint paint) {
    return HAS_MAPS != 0 ? look_up(map, paint.uv, false) : vec4(1.0);
}

vec3 colour_of(Paint paint) {
    vec4 mapped = colour_from(materials[paint.material].colour_map, paint);
    return (materials[paint.material].colour * paint.tint * mapped).rgb;
}

bool has_maps(Paint paint) {
    Material material = materials[paint.material];
    uint common_maps = material.colour_map & material.emission_map
                       & material.metallic_roughness_map;
    return HAS_RARE_MAPS != 0 || (common_maps & material.normal_map) != NO_MAP;
}

bool has_holes(uint material) {
    return (materials[material].flags & (IS_MASKED | IS_BLENDED)) != 0u;
}

// The chance that a ray stops here, and does not go on as if nothing were there.
float coverage_of(Paint paint) {
    Material material = materials[paint.material];
    if (!has_holes(paint.material)) return 1.0;
    float alpha = material.colour.a * paint.tint.a * numbers_from(material.colour_map, paint).a;
    return (material.flags & IS_MASKED) != 0u ? step(material.alpha_cutoff, alpha) : alpha;
}

bool is_glossy(Paint paint) {
    Material material = materials[paint.material];
    return material.metallic + material.specular + material.transmission > 0.0;
}

bool is_unlit(Paint paint) {
    return (materials[paint.material].flags & IS_UNLIT) != 0u;
}

vec3 emission_of(Paint paint, bool is_front) {
    Material material = materials[paint.material];
    if (!is_front && (material.flags & EMITS_BOTH_WAYS) == 0u) return vec3(0.0);
    if (HAS_EMISSION_MAPS == 0) return material.emission.rgb;
    return material.emission.rgb * colour_from(material.emission_map, paint).rgb;
}

Finish finish_of(Paint paint, bool is_front) {
    Material material = materials[paint.material];
    vec4 mapped = HAS_FINISH_MAPS != 0 ? numbers_from(material.metallic_roughness_map, paint)
                                       : vec4(1.0);
    float ior = material.solid_ior;
    Finish finish = Finish(
        colour_of(paint),
        material.metallic * mapped.b,
        material.roughness * mapped.g,
        material.coat.rgb,
        material.specular,
        material.transmission,
        is_front || ior == 0.0 ? ior : 1.0 / ior
    );
    if (HAS_RARE_MAPS != 0) {
        finish.coat *= colour_from(material.specular_colour_map, paint).rgb;
        finish.specular *= numbers_from(material.specular_map, paint).a;
        finish.transmission *= numbers_from(material.transmission_map, paint).r;
    }
    finish.coat = min(finish.coat, 1.0);
    return finish;
}

bool has_normal_map(Paint paint) {
    return HAS_NORMAL_MAPS != 0 && materials[paint.material].normal_map != NO_MAP;
}

// `right` and `up` are the map's directions on the surface, of any length.
vec3 mapped_normal(Paint paint, vec3 normal, vec3 right, vec3 up) {
    vec3 across = right - normal * dot(normal, right);
    if (dot(across, across) < 1e-30) return normal;
    across = normalize(across);
    vec3 along = cross(normal, across);
    vec3 lean = 2.0 * numbers_from(materials[paint.material].normal_map, paint).xyz - 1.0;
    lean.xy *= materials[paint.material].normal_scale;
    lean.y = dot(along, up) < 0.0 ? -lean.y : lean.y;
    return normalize(mat3(across, along, normal) * vec3(lean.xy, max(lean.z, 1e-3)));
}
