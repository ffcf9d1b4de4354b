// A Gaussian along one axis, sampled at any spacing. It blurs, shrinks and enlarges.
#include "filters/pixels.glsl"

uniform ivec4 region; // of the target: its first pixel, and the one past its last
uniform ivec2 axis;
uniform vec2 spacing; // where the target's pixel 0 lies in the source, and how far apart they are
uniform float sigma; // in the source's pixels, as is the next
uniform int radius;
uniform vec2 blend; // the weights of what the target holds, and of the result

#pragma kernel gaussian(32, 8)
void gaussian() {
    ivec2 at = region.xy + ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, region.zw))) return;
    float centre = spacing.x + spacing.y * float(at.x * axis.x + at.y * axis.y);
    float nearest = floor(centre + 0.5), gap = nearest - centre;
    ivec2 middle = at * axis.yx + int(nearest) * axis;
    float falloff = 0.5 / (sigma * sigma), total = 0.0;
    vec4 sum = vec4(0.0);
    for (int i = -radius; i <= radius; i++) {
        // Relative to the nearest pixel's, so that a narrow Gaussian's weights cannot all be 0.
        float weight = exp(-falloff * float(i) * (float(i) + 2.0 * gap));
        sum += weight * pixel_of(source, middle + i * axis);
        total += weight;
    }
    sum *= blend.y / total;
    if (blend.x != 0.0) sum += blend.x * imageLoad(target, at);
    imageStore(target, at, sum);
}
