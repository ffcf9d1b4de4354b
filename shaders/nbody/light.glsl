// Each body shines as a point and as a wider glow, which merges with its neighbours' into a smooth
// light. Its share of the whole is 1/count or so, which keeps brightness the same at any count.
//
// Young stars stand for a galaxy's gas too. Where they are more crowded than their surroundings,
// as in a spiral arm, they carry dust, and a little downstream they shine blue, with pink nebulae.
// Dust of optical depth τ that is mixed with the stars lets (1 − e^−τ)/τ of their light out.
#include "lib/colour.glsl"
#include "lib/glows.glsl"
#include "lib/splat.glsl"
#include "nbody/crowding.glsl"

uniform float size; // of the system: the median distance from its middle
uniform float typical_speed;
uniform float spacing; // between neighbours in the picture, roughly, in sizes

layout(rgba32f) writeonly uniform image2D picture;

const vec3 SKY = vec3(0.0016, 0.002, 0.0036);
const vec3 REDDENING = vec3(0.72, 1.0, 1.35); // optical depths, relative to green
const int FEW = 32;

vec3 speed_colour(float speed) {
    float t = 0.5 + 0.42 * log2(max(speed / typical_speed, 1e-3));
    return gradient(hex(0x5a48ff), hex(0x2fc4e8), hex(0xffc857), hex(0xff5a3c), t);
}

// From cool to hot.
vec3 star_colour(float t) {
    return gradient(hex(0xffa860), hex(0xffdcae), hex(0xf4f0ff), hex(0x9dbcff), t);
}

vec3 colour_of(int body) {
    if (param_colour == COLOUR_SPEED) return speed_colour(length(velocities[body].xyz));
    int population = int(traits[body].x);
    uint state = random_state(1u, ivec2(body, 0));
    float luck = random_float(state);
    if (population == BULGE) return star_colour(0.12 + 0.2 * luck);
    if (population == DISC) return star_colour(0.2 + 0.45 * luck);
    if (population == YOUNG) return mix(hex(0x6f9dff), hex(0xb4d0ff), luck);
    if (population == HALO) return hex(0x7a6cff);
    if (count > FEW) return star_colour(luck);
    float hue = 0.08 + 0.381966 * float(body); // by the golden angle, so that all differ
    return 0.56 + 0.44 * cos(6.2831853 * (hue - vec3(0.0, 0.3, 0.6)));
}

float flux_of(int body) {
    float dimming = int(traits[body].x) == HALO ? param_halo : 1.0;
    return traits[body].y * size * size * dimming;
}

// How much brighter than the mean a star is: most are faint, and a few are giants.
float brilliance(float luck) {
    return 0.25 * pow(1.0 - luck * 0.9999, -0.78);
}

// `crowded` and `upstream` are as `crowding_at` gives them.
void shine_young(int body, vec3 colour, float flux, inout uint state) {
    vec3 position = bodies[body].xyz, velocity = velocities[body].xyz / typical_speed;
    float here = crowding_at(position), upstream = crowding_at(position - 0.09 * size * velocity);
    float lit = smoothstep(0.9, 1.9, upstream), dusty = smoothstep(0.9, 1.9, here);
    float luck = random_float(state), radius = size * spacing;
    uint id = 4u * uint(body);
    vec3 light = colour * flux * (0.35 + 2.0 * lit);
    splat(position, 2.5 * radius, vec4(0.7 * light, 0.0), id);
    splat(position, 0.0012 * size, vec4(0.3 * light * brilliance(luck), 0.0), id + 1u);
    splat(position, 1.2 * radius, vec4(0.0, 0.0, 0.0, param_dust * flux * 14.0 * dusty), id + 2u);
    luck = random_float(state);
    float nebulae = min(40.0 * spacing * spacing * 20.0, 0.3); // of the young stars
    if (luck < nebulae && param_colour == COLOUR_POPULATION) {
        vec3 glow = hex(0xff4f86) * flux * lit * dusty * 0.5 / nebulae;
        splat(position, size * (0.003 + 0.006 * luck / nebulae), vec4(glow, 0.0), id + 3u);
    }
}

#pragma kernel shine(256)
void shine() {
    int body = int(gl_GlobalInvocationID.x);
    if (body >= count) return;
    vec3 position = bodies[body].xyz, colour = colour_of(body), light = colour * flux_of(body);
    int population = int(traits[body].x);
    uint id = 4u * uint(body), state = random_state(2u, ivec2(body, 0));
    if (population == YOUNG) {
        shine_young(body, colour, flux_of(body), state);
    } else if (population == HALO) {
        splat(position, size * min(30.0 * spacing, 0.4), vec4(light, 0.0), id);
    } else if (population == STAR) {
        splat(position, size * 0.1 * spacing, vec4(0.5 * light, 0.0), id);
        splat(position, size * min(6.0 * spacing, 0.1), vec4(0.5 * light, 0.0), id + 1u);
    } else {
        float luck = random_float(state), width = population == BULGE ? 2.0 : 5.0;
        splat(position, size * spacing * width, vec4(0.93 * light, 0.0), id);
        splat(position, 0.0012 * size, vec4(0.07 * light * brilliance(luck), 0.0), id + 1u);
    }
}

#pragma kernel compose(32, 8)
void compose() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(picture)))) return;
    vec4 glow = glows_at(vec2(pixel) + 0.5);
    vec3 depth = max(glow.w * REDDENING, 1e-3);
    imageStore(picture, pixel, vec4(SKY + glow.rgb * (1.0 - exp(-depth)) / depth, 1.0));
}
