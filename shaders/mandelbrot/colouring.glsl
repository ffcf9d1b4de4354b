// From an outcome to linear light.
#include "lib/colour.glsl"
#include "outcome.glsl"

const float TURN = 6.2831853;
const float HALO_WIDTH = 0.008; // as a share of the picture's
const vec3 INTERIOR = vec3(0.002, 0.002, 0.004);

// Each channel, in sRGB, is mean + swing cos(phase - peak).
struct Palette {
    vec3 mean;
    vec3 swing;
    vec3 peak; // in turns
};

Palette chosen_palette() {
    switch (param_palette) {
        case PALETTE_EMBER:
            return Palette(vec3(0.62, 0.4, 0.27), vec3(0.4, 0.44, 0.3), vec3(0.47, 0.53, 0.64));
        case PALETTE_LAGOON:
            return Palette(vec3(0.38, 0.57, 0.58), vec3(0.5, 0.4, 0.3), vec3(0.58, 0.52, 0.46));
        case PALETTE_ORCHID:
            return Palette(vec3(0.6, 0.42, 0.6), vec3(0.46, 0.44, 0.3), vec3(0.47, 0.56, 0.6));
        case PALETTE_SPECTRUM:
            return Palette(vec3(0.6), vec3(0.38), vec3(0.0, 0.33, 0.67));
        case PALETTE_PAPER:
            return Palette(vec3(0.92, 0.9, 0.85), vec3(0.04, 0.05, 0.06), vec3(0.5));
    }
    return Palette(vec3(0.52), vec3(0.5, 0.44, 0.42), vec3(0.6, 0.52, 0.42));
}

vec3 colour_at(float phase) {
    Palette palette = chosen_palette();
    vec3 coded = palette.mean + palette.swing * cos(TURN * (fract(phase) - palette.peak));
    return linear_from_srgb(clamp(coded, 0.0, 1.0));
}

// The root of the count keeps the bands apart as counts grow. Counts differ little across some
// deep views, so the distance to the set, which always varies, also has a say.
vec3 colour_of(Outcome outcome, int picture_width) {
    if (outcome.count == INSIDE) return INTERIOR;
    float count = float(outcome.count) + outcome.fraction, pixels = exp2(outcome.depth);
    float cycles = 0.1 * param_density * sqrt(count);
    float halo = 1.0 / (1.0 + sqrt(pixels / (HALO_WIDTH * float(picture_width))));
    vec3 colour = colour_at(cycles + param_phase + param_halo * halo);

    float angle = radians(param_light_angle);
    float facing = dot(normalize(outcome.outwards), vec2(cos(angle), -sin(angle)));
    float clearance = pixels / (pixels + 0.25);
    float lighting = 1.0 + param_relief * 0.6 * (facing - 0.4);
    return colour * lighting * mix(1.0, clearance, param_outline);
}
