// What the fire stands in, as signed distances and surfaces. The ground is the plane y = 0.
//
// Each setting defines `distance_to`, `surface_at`, and the cylinder `BOUNDS` that holds it.
// Shadows ask for the distance without `is_rough`, and then the small details may be left out.
#include "lib/directions.glsl"
#include "lib/noise.glsl"

struct Surface {
    vec3 albedo;
    float ember; // how hot it glows, from 0 to 1
    vec3 bump; // is added to the normal
    float translucency; // the light that reaches it from within
};

vec3 bump_of(Noise noise) {
    return vec3(noise.along_x.x, noise.along_y.x, noise.along_z.x);
}

// A rod up the y axis from 0 to `height`, with rounded edges.
float rod(vec3 point, float radius, float height, float rounding) {
    vec2 outside = vec2(length(point.xz) - radius, abs(point.y - 0.5 * height) - 0.5 * height);
    outside += rounding;
    return min(max(outside.x, outside.y), 0.0) + length(max(outside, 0.0)) - rounding;
}

vec2 turned(vec2 point, vec2 way) {
    return vec2(dot(point, way), point.y * way.x - point.x * way.y);
}

// Charcoal splits into blocks. Gives the distance to the nearest crack, and the block's own number.
vec2 cracks(vec3 point) {
    vec3 base = floor(point - 0.5);
    float nearest = 9.0, second = 9.0, block = 0.0;
    for (int i = 0; i < 8; i++) {
        vec3 cell = base + vec3(i & 1, (i >> 1) & 1, i >> 2);
        uvec3 key = uvec3(ivec3(cell)) * uvec3(1u, 317u, 100003u);
        vec3 luck = lattice_vector(key.x + key.y + key.z);
        float away = distance(point, cell + 0.5 + 0.33 * luck);
        second = min(second, max(away, nearest));
        if (away < nearest) block = fract(37.0 * luck.x);
        nearest = min(nearest, away);
    }
    return vec2(second - nearest, block);
}

// Wood or cloth that has burnt as far as `heat` says.
Surface charred(vec3 point, vec3 grain, vec3 unburnt, float heat) {
    Noise rough = vector_noise(grain * 2.5);
    vec3 patches = vector_noise(point * 13.0).value;
    vec2 crack = cracks(grain + 0.13 * rough.value);
    float gap = 1.0 - smoothstep(0.0, 0.2, crack.x), burnt = smoothstep(0.0, 0.35, heat);
    float ash = smoothstep(0.2, 0.9, patches.y + 0.4 * rough.value.y + 0.3 * crack.y);
    vec3 coal = mix(vec3(0.012 + 0.014 * crack.y), vec3(0.1), ash * heat);
    float ember = heat * (0.72 + 0.35 * patches.x) * mix(0.35 + 0.3 * crack.y * heat, 1.0, gap);
    return Surface(mix(unburnt * (1.0 + 0.5 * rough.value.z), coal, burnt) * (1.0 - 0.8 * gap),
                   ember, 0.3 * bump_of(rough), 0.0);
}

Surface earth(vec3 point) {
    Noise clods = vector_noise(point * 19.0), grit = vector_noise(point * 83.0 + clods.value);
    vec3 drifts = vector_noise(point * 3.3 + 0.3 * clods.value).value;
    vec3 albedo = mix(vec3(0.13, 0.09, 0.06), vec3(0.2, 0.165, 0.125), 0.5 + 0.5 * drifts.x);
    albedo *= 1.0 + 0.15 * clods.value.y + 0.3 * grit.value.y;
    return Surface(albedo, 0.0, 0.09 * bump_of(clods) + 0.13 * bump_of(grit), 0.0);
}

#if SETTING == 0
#include "fire/campfire.glsl"
#elif SETTING == 1
#include "fire/candle.glsl"
#else
#include "fire/torch.glsl"
#endif
