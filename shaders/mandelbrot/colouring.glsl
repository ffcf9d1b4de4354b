// From an outcome to linear light.
#include "lib/colour.glsl"
#include "outcome.glsl"

const float TURN = 6.2831853;
const vec3 INTERIOR = vec3(0.002, 0.002, 0.004);

// Each channel is a cosine of the phase, in sRGB.
vec3 cosines(float phase, vec3 mean, vec3 swing, vec3 shift) {
    return linear_from_srgb(clamp(mean + swing * cos(TURN * (phase - shift)), 0.0, 1.0));
}

vec3 palette(float phase) {
    switch (param_palette) {
        case PALETTE_EMBER:
            return cosines(phase, vec3(0.62, 0.4, 0.27), vec3(0.4, 0.44, 0.3), vec3(0.47, 0.53, 0.64));
        case PALETTE_LAGOON:
            return cosines(phase, vec3(0.38, 0.57, 0.58), vec3(0.5, 0.4, 0.3), vec3(0.58, 0.52, 0.46));
        case PALETTE_ORCHID:
            return cosines(phase, vec3(0.6, 0.42, 0.6), vec3(0.4, 0.38, 0.26), vec3(0.5, 0.6, 0.44));
        case PALETTE_SPECTRUM:
            return cosines(phase, vec3(0.6), vec3(0.38), vec3(0.0, 0.33, 0.67));
        case PALETTE_PAPER:
            return cosines(phase, vec3(0.92, 0.9, 0.85), vec3(0.04, 0.05, 0.06), vec3(0.5));
    }
    return cosines(phase, vec3(0.52, 0.52, 0.52), vec3(0.5, 0.44, 0.42), vec3(0.6, 0.52, 0.42));
}

// The root of the count keeps the bands apart as counts grow. Counts differ little across some
// deep views, so the distance to the set, which always spans a few hundred pixels, also has a say.
vec3 colour_of(Outcome outcome) {
    if (outcome.count == INSIDE) return INTERIOR;
    float count = float(outcome.count) + outcome.fraction, pixels = exp2(outcome.depth);
    float cycles = 0.1 * param_density * sqrt(count);
    float halo = 1.0 / (1.0 + sqrt(0.1 * pixels));
    vec3 colour = palette(fract(cycles + param_phase + param_halo * halo));

    float angle = radians(param_light_angle);
    float facing = dot(normalize(outcome.outwards), vec2(cos(angle), -sin(angle)));
    float clearance = pixels / (pixels + 0.25);
    return colour * (1.0 + param_relief * 0.6 * (facing - 0.4)) * mix(1.0, clearance, param_outline);
}
