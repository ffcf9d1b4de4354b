// Stars are points, however a lens stretches the sky: it changes their brightness, not their shape.
//
// Each layer is a grid of cubes, with at most one star where the unit sphere cuts a cube. The next
// layer has four times the stars, a quarter as bright. Those too fine for a pixel are an even haze.
#include "disc.glsl"

const int STAR_LAYERS = 12;
const float FEWEST_CUBES = 3.0; // along the radius
const float MARGIN = 0.15; // of a cube, between its star and its walls
const float STARS_PER_FACE = 0.626; // on as much of the sphere as a cube's face, at that margin
const float LAYER_RADIANCE = 3.5e-4;
const float STAR_WIDTH = 3e-5; // radians; a true point would be infinitely bright on a caustic
const float FILTER_WIDTH = 0.55; // pixels; wide enough that their sum is the same for any position

// An elliptical Gaussian on the sky: the pixel's filter, mapped there, and widened by a star.
struct Footprint {
    vec3 major; // each axis, divided by the deviation along it
    vec3 minor;
    float longest; // deviation
    float peak; // so that it sums to 1
};

// `across` and `down` are how the direction changes from pixel to pixel.
Footprint footprint_of(vec3 direction, vec3 across, vec3 down) {
    mat3 frame = frame_about(direction);
    vec2 p = FILTER_WIDTH * (across * frame).xy, q = FILTER_WIDTH * (down * frame).xy;
    float xx = p.x * p.x + q.x * q.x, yy = p.y * p.y + q.y * q.y, xy = p.x * p.y + q.x * q.y;
    float spread = length(vec2(0.5 * (xx - yy), xy)), larger = 0.5 * (xx + yy) + spread + 1e-16;
    float area = p.x * q.y - p.y * q.x;
    vec2 axis = normalize((xx > yy ? vec2(larger - yy, xy) : vec2(xy, larger - xx)) + 1e-18);
    vec2 widths = sqrt(vec2(larger, area * area / larger) + STAR_WIDTH * STAR_WIDTH);
    return Footprint(frame * vec3(axis, 0.0) / widths.x,
                     frame * vec3(-axis.y, axis.x, 0.0) / widths.y, widths.x,
                     1.0 / (2.0 * PI * widths.x * widths.y));
}

// `shift` multiplies their temperatures.
vec3 starlight(vec3 direction, Footprint footprint, float shift) {
    float light = 0.0, warmth = 0.0, resolved = 0.0, cubes = FEWEST_CUBES;
    for (int layer = 0; layer < STAR_LAYERS; layer++) {
        // A star fades into the haze before much of its filter reaches the next cube.
        float clarity = min(2.5 - 4.5 * footprint.longest * cubes / MARGIN, 1.0);
        if (clarity <= 0.0) break;
        vec3 cube = floor(direction * cubes);
        uvec3 index = uvec3(ivec3(cube)) * uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
        uint bits = pcg_hash(index.x + index.y + index.z + seed + uint(cubes));
        vec3 within = vec3(uvec3(bits, bits >> 10, bits >> 20) & 1023u) / 1023.0;
        vec3 star = normalize(cube + mix(vec3(MARGIN), vec3(1.0 - MARGIN), within));
        vec3 off_centre = abs(star * cubes - cube - 0.5);
        vec2 miss = vec2(dot(star - direction, footprint.major),
                         dot(star - direction, footprint.minor));
        if (dot(miss, miss) < 25.0 && all(lessThan(off_centre, vec3(0.5 - MARGIN)))) {
            float size = random_float(bits), kind = random_float(bits);
            float flux = exp2(2.0 * size) * log(4.0) / 3.0 / (STARS_PER_FACE * cubes * cubes);
            float seen = clarity * flux * footprint.peak * exp(-0.5 * dot(miss, miss));
            light += seen;
            warmth += seen * kind;
        }
        resolved += clarity;
        cubes *= 2.0;
    }
    float haze = float(STAR_LAYERS) - resolved;
    float kind = (warmth + 0.5 * haze) / (light + haze + 1e-9);
    return LAYER_RADIANCE * (light + haze) * glow_colour(shift * 3200.0 * exp2(2.2 * kind));
}
