// Aims at glowing blocks. Their open faces are gathered into a few lamps, whose boxes do not
// overlap. A lamp is picked by how bright it looks from the surface, then a face by its power.
#include "lib/alias.glsl"
#include "voxels/surfaces.glsl"

struct Lamp {
    vec4 centre; // and the mean square of its faces' distances from there
    vec4 light; // radiance times area, and the largest channel's sum
    ivec4 low; // of its cells, and its first face
    ivec4 high; // and how many faces
};

struct GlowingFace {
    uvec2 code;
    AliasSlot slot; // among its lamp's
};

layout(std430) readonly buffer Lamps { Lamp lamps[]; };
layout(std430) readonly buffer GlowingFaces { GlowingFace glowing_faces[]; };
uniform int lamp_count;

uvec2 code_of(ivec3 cell, int face, uint kind) {
    return uvec2(uint(cell.x | cell.y << 16), uint(cell.z | face << 16) | kind << 24);
}

float glow_of(uint kind) {
    return largest(materials[kind].emission.rgb);
}

// The square of the distance, but no less than of the lamp's own size.
float remoteness(int lamp, vec3 point) {
    vec3 offset = lamps[lamp].centre.xyz - point;
    return max(dot(offset, offset), lamps[lamp].centre.w);
}

float total_brightness(vec3 point) {
    float total = 0.0;
    for (int i = 0; i < lamp_count; i++) total += lamps[i].light.w / remoteness(i, point);
    return total;
}

// The lamp's power cancels, between the chance of the lamp and that of the face.
float density_of(int lamp, float total, Ray ray, Hit hit) {
    float chance = glow_of(hit.shape) / (remoteness(lamp, ray.origin.xyz) * total);
    float cosine = -dot(ray.direction.xyz, vec3(normal_of(hit.cell.w)));
    return cosine > 0.0 ? chance * hit.distance * hit.distance / max(cosine, 1e-12) : 0.0;
}

float lamp_density(Ray ray, Hit hit) {
    for (int i = 0; i < lamp_count; i++) {
        if (is_within(hit.cell.xyz, lamps[i].low.xyz, lamps[i].high.xyz)) {
            return density_of(i, total_brightness(ray.origin.xyz), ray, hit);
        }
    }
    return 0.0;
}

Lamplight sample_lamps(Surface surface, vec2 choice, vec2 u) {
    if (lamp_count == 0) return Lamplight(surface.face, 0.0, vec3(0.0), 0.0, false);
    vec3 point = surface.place.point;
    float total = total_brightness(point), left = choice.x * total;
    int lamp = 0;
    for (; lamp < lamp_count - 1; lamp++) {
        left -= lamps[lamp].light.w / remoteness(lamp, point);
        if (left < 0.0) break;
    }
    uint first = uint(lamps[lamp].low.w), slot = slot_at(choice.y, uint(lamps[lamp].high.w));
    float coin = u.x;
    uvec2 code = glowing_faces[first + toss(glowing_faces[first + slot].slot, slot, coin)].code;
    ivec4 cell = ivec4(code.x & 0xFFFFu, code.x >> 16, code.y & 0xFFFFu, code.y >> 16 & 255u);

    vec3 across = cell.w % 3 == 0 ? vec3(0.0, coin, u.y) : vec3(coin, u.y, u.y);
    vec3 offset = on_face(cell.xyz, cell.w, across) - point;
    Hit hit = Hit(cell, max(length(offset), 1e-18), code.y >> 24, 0u);
    Ray ray = ray_from(surface, offset / hit.distance, 0.9999 * hit.distance);
    return Lamplight(
        ray.direction.xyz, ray.direction.w, materials[hit.shape].emission.rgb,
        density_of(lamp, total, ray, hit), false
    );
}
