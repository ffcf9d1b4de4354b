// Wide views, where a float can tell neighbouring pixels apart with ease.
#include "iteration.glsl"

// The main cardioid and the disc of period 2, which are nine tenths of the set.
bool is_in_largest_parts(vec2 c) {
    vec2 from_cusp = c - vec2(0.25, 0.0), from_disc = c + vec2(1.0, 0.0);
    float norm = dot(from_cusp, from_cusp);
    return norm * (norm + from_cusp.x) < 0.25 * c.y * c.y || dot(from_disc, from_disc) < 0.0625;
}

// Each pass starts again and goes further, which costs less than keeping every orbit in memory.
bool settles(ivec2 pixel, bool is_first_pass, int iterations) {
    vec2 c = point_of(pixel);
    Outcome outcome = unescaped(INSIDE);
    if (!is_first_pass || !is_in_largest_parts(c)) outcome = iterate(c, c, 1.0, iterations, frame);
    if (is_first_pass || outcome.count != PENDING) store_outcome(pixel, outcome);
    return outcome.count != PENDING;
}
