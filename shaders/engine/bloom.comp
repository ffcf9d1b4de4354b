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

#pragma kernel blend(32, 8)
void blend() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, imageSize(level)))) return;
    vec4 spread = softened(source, (vec2(texel) + 0.5) / 2.0, 0.5);
    imageStore(level, texel, weights.x * imageLoad(level, texel) + weights.y * spread);
}
