// Between a file's samples and linear light, a strip of rows at a time.
#include "filters/pixels.glsl"

layout(std430) buffer Words { uint words[]; }; // the strip's samples, packed as in NumPy
// For each colour in turn: the light of each code, or for `encode`, where the next code begins.
layout(std430) readonly buffer Curves { float curves[]; };

uniform ivec4 strip; // its corner in the image, and its size
uniform int sample_bits;
uniform int colours;
uniform int channels;
uniform bool is_float;
uniform bool is_premultiplied;

uniform vec2 finite_range; // of the picture's floats; infinities take its ends
uniform mat3 gamut; // from the picture's primaries to those of the file or the screen
uniform float matte; // the light behind a picture that loses its alpha

// The top code, and the mask of a sample.
uint full_scale() {
    return 0xFFFFFFFFu >> uint(32 - sample_bits);
}

float sample_at(int index) {
    int bit = index * sample_bits;
    uint bits = (words[bit >> 5] >> uint(bit & 31)) & full_scale();
    if (!is_float) return float(bits);
    float value = sample_bits == 16 ? unpackHalf2x16(bits).x : uintBitsToFloat(bits);
    return isnan(value) ? 0.0 : clamp(value, finite_range.x, finite_range.y);
}

#pragma kernel decode(32, 8)
void decode() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, strip.zw))) return;
    int first = (at.y * strip.z + at.x) * channels;
    float top = is_float ? 1.0 : float(full_scale());
    float opacity = channels > colours ? sample_at(first + colours) : top;
    float alpha = opacity < top ? max(opacity / top, 0.0) : 1.0;
    vec3 light;
    for (int c = 0; c < 3; c++) {
        float value = sample_at(first + c % colours);
        if (!is_float) {
            // Integers are multiplied by alpha after their curve, not before it.
            if (is_premultiplied) value = min(round(value / max(alpha, 1e-9)), top);
            value = curves[(c << sample_bits) + int(value)];
        }
        light[c] = value;
    }
    if (!is_float || !is_premultiplied) light *= weight_of(alpha);
    imageStore(target, strip.xy + at, vec4(bounded(light), alpha));
}

// By bisection, so that any profile's curve is inverted exactly.
float code_of(float light, int colour) {
    int code = 0;
    for (int leap = 1 << (sample_bits - 1); leap > 0; leap >>= 1) {
        if (light > curves[(colour << sample_bits) + code + leap - 1]) code += leap;
    }
    return float(code);
}

// Without the trace that a clear pixel keeps of its colour.
vec3 shown(vec4 pixel) {
    return pixel.a > 0.0 || clear_weight == 1.0 ? pixel.rgb : vec3(0.0);
}

uint bits_of(vec4 pixel, int channel) {
    float alpha = pixel.a > 0.999999 ? 1.0 : pixel.a; // weights sum to 1 only within rounding
    vec3 light = straight(pixel);
    if (channels == colours) light = shown(pixel) + (1.0 - alpha) * matte;
    if (is_float && is_premultiplied) light = shown(pixel);
    light = gamut * bounded(light);
    float value = channel == 0 ? light.r : channel == 1 ? light.g : light.b;
    if (is_float) {
        if (channel == colours) value = alpha;
        if (sample_bits == 32) return floatBitsToUint(value);
        return packHalf2x16(vec2(clamp(value, -65504.0, 65504.0), 0.0));
    }
    if (channel == colours) return uint(round(alpha * float(full_scale())));
    return uint(round(code_of(value, channel) * (is_premultiplied ? alpha : 1.0)));
}

// A thread fills a word.
#pragma kernel encode(256)
void encode() {
    int word = int(gl_GlobalInvocationID.x), per_word = 32 / sample_bits;
    if (word * per_word >= strip.z * strip.w * channels) return;
    uint bits = 0u;
    for (int i = 0; i < per_word; i++) {
        int index = word * per_word + i, pixel = index / channels;
        ivec2 at = strip.xy + ivec2(pixel % strip.z, pixel / strip.z);
        bits |= bits_of(pixel_of(source, at), index % channels) << uint(i * sample_bits);
    }
    words[word] = bits;
}
