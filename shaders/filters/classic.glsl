// The classic stages, which all follow from a pixel, its blur and the gradient of that blur.
#include "filters/pixels.glsl"

uniform sampler2D blur;

uniform int base; // one of the BASE_ constants
uniform float sharpening;
uniform float edge_opacity;
uniform float edge_gain; // an edge begins to show where this makes its contrast 1
uniform float edge_thinning;
uniform vec3 edge_colour;
uniform float edge_rainbow;
uniform float edge_dimming;
uniform float vignetting;
uniform vec4 frame; // scale and offset, from a pixel to a place 1 from the centre at the corners

// Sobel's operator is separable. This is its first half: a row's slope and its weighted sum. The
// row's middle comes along for the Laplacian.
vec3 sobel_row(float west, float middle, float east) {
    return vec3(east - west, west + 2.0 * middle + east, middle);
}

// Sobel's gradient, which is 8 times the true one, and the Laplacian.
vec3 derivatives(vec3 above, vec3 here, vec3 below) {
    float laplacian = above.z + below.z + here.y - 6.0 * here.z;
    return vec3(above.x + 2.0 * here.x + below.x, below.y - above.y, laplacian);
}

// Scaled, so that the squares of a bright picture's gradient cannot overflow.
float magnitude(vec2 gradient) {
    float larger = max(max(abs(gradient.x), abs(gradient.y)), 1e-30);
    vec2 scaled = gradient * (1.0 / larger);
    float square = dot(scaled, scaled);
    return larger * square * inversesqrt(max(square, 1e-30));
}

// Red where the picture brightens to the right, then green and blue at each third of a turn.
vec3 hue(vec2 gradient, float slope) {
    vec2 way = gradient * (1.0 / max(slope, 1e-30));
    return 0.5 + way.x * vec3(0.5, -0.25, -0.25) + way.y * vec3(0.0, 0.4330127, -0.4330127);
}

vec3 unsharp_mask(vec4 pixel, vec4 blurred) {
    return pixel.rgb + sharpening * (pixel.rgb - weight_of(pixel.a) * straight(blurred));
}

vec3 with_edges(vec4 pixel, vec4 blurred, vec3 change, float slope) {
    // The eye sees roughly the root of light, so contrast goes by the slope of the root.
    float contrast = edge_gain * slope * inversesqrt(abs(luminance(blurred.rgb)) + 0.01);
    // Near a blurred step, curvature over slope is in proportion to the distance from the step.
    float aside = edge_thinning * change.z * (1.0 / max(slope, 1e-30));
    float line = max(1.0 - aside * aside, 0.0);
    vec3 rainbow = hue(change.xy, slope);
    vec3 ink = weight_of(pixel.a) * mix(edge_colour, rainbow * rainbow, edge_rainbow);
    float cover = edge_opacity * line * line * smoothstep(1.0, 3.0, contrast);
    return (1.0 - cover) * (1.0 - edge_dimming) * pixel.rgb + cover * ink;
}

// A lens's light falls as the fourth power of the cosine of a ray's angle.
float vignette(ivec2 at) {
    vec2 place = vec2(at) * frame.xy + frame.zw;
    float secant_squared = 1.0 + vignetting * dot(place, place);
    return 1.0 / (secant_squared * secant_squared);
}

vec4 classic(vec4 pixel, vec4 blurred, vec3 change, ivec2 at) {
    float slope = magnitude(change.xy);
    vec4 result = base == BASE_BLUR ? blurred : pixel;
    if (base == BASE_SHARPEN) result.rgb = unsharp_mask(pixel, blurred);
    if (base == BASE_EDGES) result.rgb = vec3(weight_of(pixel.a) * slope);
    if (base == BASE_DIRECTION) result.rgb = weight_of(pixel.a) * slope * hue(change.xy, slope);
    result.rgb = with_edges(result, blurred, change, slope);
    return vec4(bounded(result.rgb * vignette(at)), result.a);
}

float blurred_luminance(int x, int y) {
    return luminance(pixel_of(blur, ivec2(x, y)).rgb);
}

vec3 sobel_row_at(int x, int y) {
    return sobel_row(blurred_luminance(x - 1, y), blurred_luminance(x, y),
                     blurred_luminance(x + 1, y));
}

// For a blur that is already made. A thread goes down a few rows, which share their neighbours.
#pragma kernel combine(32, 4)
void combine() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy) * ivec2(1, COMBINED_ROWS) + ivec2(0, first_row);
    vec3 above = sobel_row_at(at.x, at.y - 1), here = sobel_row_at(at.x, at.y);
    for (int i = 0; i < COMBINED_ROWS && !is_off_target(at); i++) {
        vec3 below = sobel_row_at(at.x, at.y + 1), change = derivatives(above, here, below);
        imageStore(target, at, classic(pixel_of(source, at), pixel_of(blur, at), change, at));
        above = here;
        here = below;
        at.y++;
    }
}
