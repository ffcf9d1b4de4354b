// Bloom, and the weighted sums that are emboss, motion blur and the user's own kernel.
#include "filters/classic.glsl"
#include "lib/colour.glsl"

uniform float threshold;
uniform float strength;

// The light above the threshold, in its own hue.
#pragma kernel highlights(32, 8)
void highlights() {
    ivec2 at = own_pixel();
    if (is_off_target(at)) return;
    vec4 pixel = pixel_of(source, at);
    float peak = largest(straight(pixel));
    float share = peak > threshold ? 1.0 - threshold / peak : 0.0;
    imageStore(target, at, vec4(share * max(pixel.rgb, 0.0), pixel.a));
}

#pragma kernel glow(32, 8)
void glow() {
    ivec2 at = own_pixel();
    if (is_off_target(at)) return;
    vec4 pixel = pixel_of(source, at);
    vec3 light = pixel.rgb + strength * weight_of(pixel.a) * pixel_of(blur, at).rgb;
    imageStore(target, at, vec4(bounded(light), pixel.a));
}

layout(std430) readonly buffer Terms { vec4 terms[]; }; // an offset, its weight, and nothing
uniform int term_count;
uniform float weight_sum;
uniform bool is_average; // no weight is negative, and they sum to 1

#pragma kernel correlate(32, 8)
void correlate() {
    ivec2 at = own_pixel();
    if (is_off_target(at)) return;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < term_count; i++) {
        vec4 term = terms[i];
        sum += term.z * pixel_of(source, at + ivec2(term.xy));
    }
    if (!is_average) {
        // Such a sum of alphas means nothing. So the pixel keeps its own, and its colour fills in
        // for what its neighbours lack, which leaves no rim around a shape.
        vec4 pixel = pixel_of(source, at);
        vec3 filled = sum.rgb + (weight_sum - sum.a) * straight(pixel);
        sum = vec4(weight_of(pixel.a) * bounded(filled), pixel.a);
    }
    imageStore(target, at, sum);
}
