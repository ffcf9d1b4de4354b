// What only the window shows: the divider, the checkerboard and the histogram.
#include "filters/samples.glsl"
#include "lib/colour.glsl"
#include "lib/picture.glsl"

uniform sampler2D before; // the two are already at the size and place of the view
uniform sampler2D after;
uniform vec2 extent; // of the whole picture, in its own pixels
uniform float divider; // in the window's pixels; negative if there is none
uniform bool shows_checkers;

vec3 checkerboard(ivec2 pixel) {
    return vec3((((pixel.x >> 3) ^ (pixel.y >> 3)) & 1) == 0 ? 0.2 : 0.32);
}

// A line, and a round handle with an arrowhead each way.
vec3 with_divider(vec3 light, vec2 pixel, float height) {
    vec2 offset = abs(pixel - vec2(divider, 0.5 * height));
    float size = max(height / 48.0, 10.0);
    float outside = min(offset.x - 1.0, length(offset) - size);
    float arrow = max(0.18 * size - offset.x, 0.7 * (offset.x + offset.y - 0.62 * size));
    vec3 shaded = light * mix(0.45, 1.0, smoothstep(0.0, 4.0, outside));
    vec3 ink = mix(vec3(0.02), vec3(0.9), clamp(arrow + 0.5, 0.0, 1.0));
    return mix(ink, shaded, clamp(outside + 0.5, 0.0, 1.0));
}

#pragma kernel present(32, 8)
void present() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (is_off_picture(pixel)) return;
    vec2 point = point_under(pixel), centre = vec2(pixel) + 0.5;
    vec3 light = BACKDROP;
    if (all(greaterThanEqual(point, vec2(0.0))) && all(lessThan(point, extent))) {
        vec4 seen = centre.x < divider ? texelFetch(before, pixel, 0) : texelFetch(after, pixel, 0);
        light = gamut * seen.rgb;
        if (shows_checkers) light += (1.0 - seen.a) * checkerboard(pixel);
    }
    if (divider >= 0.0) light = with_divider(light, centre, float(imageSize(picture).y));
    imageStore(picture, pixel, vec4(light, 1.0));
}

layout(std430) buffer Counts { uint counts[]; }; // BINS of each colour, for each tile
uniform int tile_number;
uniform int stride; // between the pixels that are counted

shared uint tally[3 * BINS];

// One work group counts the `strip`, by sRGB code. Clear pixels do not count.
#pragma kernel histogram(BINS, 3)
void histogram() {
    int thread = int(gl_LocalInvocationIndex);
    tally[thread] = 0u;
    barrier();
    ivec2 grid = (strip.zw + stride - 1) / stride;
    for (int i = thread; i < grid.x * grid.y; i += 3 * BINS) {
        vec4 pixel = pixel_of(source, strip.xy + stride * ivec2(i % grid.x, i / grid.x));
        vec3 coded = srgb_from_linear(clamp(gamut * straight(pixel), 0.0, 1.0));
        ivec3 bins = ivec3(255.0 * coded + 0.5) * BINS / 256;
        for (int c = 0; c < 3; c++) atomicAdd(tally[c * BINS + bins[c]], uint(pixel.a > 0.0));
    }
    barrier();
    counts[tile_number * 3 * BINS + thread] = tally[thread];
}
