// The last pass of every demo: linear light to the bytes of an sRGB screen or file.
#include "lib/colour.glsl"

layout(rgba32f) readonly uniform image2D light;
layout(rgba8) writeonly uniform image2D display;

uniform float gain;
uniform int curve;

const int ACES = 0;
const int REINHARD = 1;

// Narkowicz's fit (2015) to the ACES filmic curve.
vec3 aces(vec3 x) {
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

#pragma kernel tone_map(16, 16)
void tone_map() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(display)))) return;
    vec3 colour = clamp(gain * imageLoad(light, pixel).rgb, 0.0, 1e6);
    if (curve == ACES) colour = aces(colour);
    if (curve == REINHARD) colour /= 1.0 + colour;
    imageStore(display, pixel, vec4(srgb_from_linear(min(colour, 1.0)), 1.0));
}
