// The iteration itself, in plain floats: for wide views of the set, and for Julia sets.
#include "outcome.glsl"

const int BETWEEN_CHECKS = 8; // for capture, in iterations

// From the first point `z`. `nudge` is the derivative of c: 1 for the Mandelbrot set, else 0.
// The outcome is PENDING if `most` iterations decide nothing.
Outcome iterate(vec2 z, vec2 c, float nudge, int most, mat2 axes) {
    vec2 slope = vec2(1.0, 0.0);
    float contraction = exp2(-2.0 * log2_captive); // squared, and relative to that of a captive
    float norm = dot(z, z);
    int count = 1;
    while (count < most && contraction > 1.0 && !has_escaped(z)) {
#pragma unroll
        for (int turn = 0; turn < BETWEEN_CHECKS; turn++) {
            vec2 twice = 2.0 * z;
            slope = vec2(fma(twice.x, slope.x, fma(-twice.y, slope.y, nudge)),
                         fma(twice.x, slope.y, twice.y * slope.x));
            contraction *= 4.0 * norm;
            z = vec2(fma(z.x, z.x, fma(-z.y, z.y, c.x)), fma(twice.x, z.y, c.y));
            norm = dot(z, z);
            count++;
            if (has_escaped(z)) break;
        }
    }
    if (has_escaped(z) && count <= limit) return escaped(count, z, slope, 0, axes);
    return unescaped(count >= limit || contraction <= 1.0 ? INSIDE : PENDING);
}
