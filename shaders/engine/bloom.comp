// Halves a picture again and again, then blends the levels back up, each with its own weight.
#include "lib/soften.glsl"

layout(rgba32f) uniform image2D level;
uniform sampler2D source;
uniform vec2 weights; // of the level itself, and of the coarser source

// The samples fall a quarter of the way between texels, which makes the filter [1 3 3 1] / 8.
#pragma kernel halve(32, 8)
void halve() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, imageSize(level)))) return;
    imageStore(level, texel, softened(source, 2.0 * vec2(texel) + 1.0, 0.75));
}

vec4 source_at(int x, int y) {
    return texelFetch(source, clamp(ivec2(x, y), ivec2(0), textureSize(source, 0) - 1), 0);
}

// A quarter of a texel from `middle`, towards `near`.
vec4 between(vec4 near, vec4 middle, vec4 far) {
    return (3.0 * near + 4.0 * middle + far) / 8.0;
}

void add_spread(ivec2 texel, vec4 spread) {
    if (any(greaterThanEqual(texel, imageSize(level)))) return;
    imageStore(level, texel, weights.x * imageLoad(level, texel) + weights.y * spread);
}

// A thread takes a texel of the source, and the four finer ones that it covers.
#pragma kernel blend(16, 8)
void blend() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 left[3], right[3];
    for (int row = 0; row < 3; row++) {
        int y = at.y + row - 1;
        vec4 west = source_at(at.x - 1, y), east = source_at(at.x + 1, y);
        left[row] = between(west, source_at(at.x, y), east);
        right[row] = between(east, source_at(at.x, y), west);
    }
    add_spread(2 * at, between(left[0], left[1], left[2]));
    add_spread(2 * at + ivec2(1, 0), between(right[0], right[1], right[2]));
    add_spread(2 * at + ivec2(0, 1), between(left[2], left[1], left[0]));
    add_spread(2 * at + 1, between(right[2], right[1], right[0]));
}
