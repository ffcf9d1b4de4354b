// The film, which holds each pixel's mean so far, and the part of it that one dispatch works on.

layout(rgba32f) uniform image2D film;

uniform uvec2 pixels; // the first, and how many
uniform uvec2 samples; // likewise

// Pixels are numbered down strips four high, so that neighbouring threads see the same things.
// The last strip may overhang the film, where stores do nothing.
ivec2 pixel_numbered(uint number) {
    uint width = uint(imageSize(film).x), column = (pixels.x + number) / 4u;
    return ivec2(column % width, column / width * 4u + (pixels.x + number) % 4u);
}

// By its bits, since a compiler may assume that no float is NaN.
bool is_finite(vec4 value) {
    return all(notEqual(floatBitsToUint(value) & 0x7F800000u, uvec4(0x7F800000u)));
}

// A mean, unlike a sum, is all that a saved state needs in order to carry on exactly.
vec4 with_sample(vec4 mean, vec4 value, uint sample_index) {
    vec4 sound = is_finite(value) ? value : vec4(0.0);
    return sample_index == 0u ? sound
                              : fma(sound - mean, vec4(1.0 / float(sample_index + 1u)), mean);
}

void record(ivec2 pixel, uint sample_index, vec3 light) {
    imageStore(film, pixel, with_sample(imageLoad(film, pixel), vec4(light, 1.0), sample_index));
}
