// Where the sun reaches: soft shadows everywhere, and caustics on the floor.
//
// Both cover the patch of floor that the room can shade. The shadows are a volume that leans along
// the sun's rays, so that one thread can sweep down each. Caustics come from photons.
#include "lib/soften.glsl"
#include "mpm/look/march.glsl"

const vec2 SHADE_LOSS = vec2(22.0, 90.0); // in a metre of snow, which light soaks into, and of sand
const float PHOTON_UNIT = 1024.0;
const int PHOTON_LEGS = 4;

uniform sampler2D shadows; // what water and jelly let through, then what snow and sand do
layout(rgba16f) writeonly uniform image2D shadows_out;
uniform sampler2D caustics;
layout(rgba16f) writeonly uniform image2D caustics_out;
layout(std430) buffer Photons { uint photons[]; }; // red, green and blue for each texel
uniform sampler2D landed;
uniform int caustics_side;

const float PATCH_MARGIN = 0.06;

vec2 sun_slope() {
    return sun.xz / sun.y;
}

// Where a point's shadow falls on the patch, and between those its height. All run from 0 to 1.
vec3 in_sunlight(vec3 point) {
    vec3 place = in_room(point);
    vec2 from_corner = place.xz - place.y * sun_slope() + max(sun_slope(), 0.0) + PATCH_MARGIN;
    vec2 on_patch = from_corner / (1.0 + abs(sun_slope()) + 2.0 * PATCH_MARGIN);
    return vec3(on_patch.x, place.y, on_patch.y);
}

vec3 from_sunlight(vec3 place) {
    vec2 from_corner = place.xz * (1.0 + abs(sun_slope()) + 2.0 * PATCH_MARGIN);
    vec2 level = from_corner + place.y * sun_slope() - max(sun_slope(), 0.0) - PATCH_MARGIN;
    return wall + room_side() * vec3(level.x, place.y, level.y);
}

vec4 shadow_at(vec3 point) {
    return in_volume(shadows, voxels / 2, in_sunlight(point));
}

vec3 sun_at(vec3 point) {
    vec4 through = shadow_at(point);
    return SUN_LIGHT * through.rgb * through.a * sun_past_obstacle(point);
}

vec3 sun_on_floor(vec3 point) {
    vec2 on_patch = in_sunlight(point).xz;
    float is_near = 1.0 - smoothstep(0.47, 0.49, max(abs(on_patch.x - 0.5), abs(on_patch.y - 0.5)));
    vec3 through = textureLod(caustics, on_patch, 0.0).rgb * shadow_at(point).a;
    return SUN_LIGHT * mix(vec3(1.0), through, is_near) * sun_past_obstacle(point);
}

#pragma kernel cast_shadows(8, 8)
void cast_shadows() {
    ivec3 voxel = own_voxel();
    int side = voxels / 2;
    if (is_off_volume(voxel, side)) return;
    float stretch = room_side() / (float(side) * sun.y);
    vec4 crossed = vec4(0.0);
    for (voxel.y = side - 1; voxel.y >= 0; voxel.y--) {
        vec3 point = from_sunlight(place_of(voxel, side));
        vec2 inside = clamp((0.5 * room_side() - abs(point.xz - 0.5)) / stretch + 0.5, 0.0, 1.0);
        crossed += broad_at(point) * (stretch * inside.x * inside.y);
        vec3 clear = optical_depth(vec4(crossed.xy, 0.0, 0.0));
        vec4 through = exp(-vec4(clear, dot(crossed.zw, SHADE_LOSS)));
        imageStore(shadows_out, voxel_texel(voxel, side), through);
    }
}

void land_photon(vec3 point, vec3 light) {
    vec2 at = in_sunlight(point).xz * float(caustics_side) - 0.5;
    for (int corner = 0; corner < 4; corner++) {
        ivec2 offset = ivec2(corner & 1, corner >> 1);
        vec2 weights = mix(1.0 - fract(at), fract(at), vec2(offset));
        ivec2 texel = ivec2(clamp(floor(at), -2.0, float(caustics_side))) + offset;
        uvec3 share = uvec3(light * (weights.x * weights.y * PHOTON_UNIT) + 0.5);
        if (all(lessThan(uvec2(texel), uvec2(caustics_side)))) {
            int first = 3 * (texel.y * caustics_side + texel.x);
            atomicAdd(photons[first], share.r);
            atomicAdd(photons[first + 1], share.g);
            atomicAdd(photons[first + 2], share.b);
        }
    }
}

// One for each texel, aimed at its centre. They pass all that is opaque, whose shadows are softer.
#pragma kernel shoot_photons(8, 8)
void shoot_photons() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, ivec2(caustics_side)))) return;
    vec2 on_patch = (vec2(texel) + 0.5) / float(caustics_side);
    Ray ray = Ray(from_sunlight(vec3(on_patch.x, 1.01, on_patch.y)), -sun, false);
    vec3 light = vec3(1.0);
    for (int i = 0; i < PHOTON_LEGS; i++) {
        Leg leg = march(ray, false);
        light *= exp(-optical_depth(vec4(leg.crossed.xy, 0.0, 0.0)));
        if (leg.end != MEETS_CLEAR) break;
        vec3 normal = surface_normal(ray, leg);
        light *= 1.0 - cross_surface(ray, ray.origin + leg.reach * ray.direction, normal);
    }
    float to_floor = floor_distance(ray.origin, ray.direction);
    if (to_floor < FAR) land_photon(ray.origin + to_floor * ray.direction, light);
}

// Leaves zeros behind, for the next picture.
#pragma kernel collect_photons(16, 16)
void collect_photons() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, ivec2(caustics_side)))) return;
    int first = 3 * (texel.y * caustics_side + texel.x);
    vec3 light = vec3(photons[first], photons[first + 1], photons[first + 2]) / PHOTON_UNIT;
    for (int i = 0; i < 3; i++) photons[first + i] = 0u;
    imageStore(caustics_out, texel, vec4(light, 0.0));
}

// The sun is no point, and single photons must not twinkle.
#pragma kernel soften_caustics(16, 16)
void soften_caustics() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, ivec2(caustics_side)))) return;
    vec2 at = vec2(texel) + 0.5;
    vec4 light = 0.5 * (softened(landed, at, 0.5) + softened(landed, at, 1.4));
    imageStore(caustics_out, texel, min(light, 4.0));
}
