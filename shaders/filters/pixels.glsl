// What the passes share. Between them, a pixel is linear light multiplied by its alpha, so that
// the colours of clear pixels cannot bleed into their neighbours.

uniform sampler2D source;
layout(rgba32f) uniform image2D target;

uniform int first_row; // of a launch, since a long pass is cut into several
uniform vec3 luminance_weights;
// What stands in for an alpha of 0. For straight alpha it is tiny, which keeps a clear pixel's
// colour without letting it show. Otherwise it is 1, as that colour is light that is added.
uniform float clear_weight;

// Leaves room for the sums of any pass.
const float BRIGHTEST = 1e30;

float weight_of(float alpha) {
    return alpha > 0.0 ? max(alpha, 1e-30) : clear_weight;
}

vec3 straight(vec4 pixel) {
    return pixel.rgb * (1.0 / weight_of(pixel.a));
}

float luminance(vec3 light) {
    return dot(light, luminance_weights);
}

vec3 bounded(vec3 light) {
    return clamp(light, -BRIGHTEST, BRIGHTEST);
}

// Beyond its edges, a picture repeats its outermost pixels.
vec4 pixel_of(sampler2D picture, ivec2 at) {
    return texelFetch(picture, clamp(at, ivec2(0), textureSize(picture, 0) - 1), 0);
}

ivec2 own_pixel() {
    return ivec2(gl_GlobalInvocationID.xy) + ivec2(0, first_row);
}

bool is_off_target(ivec2 at) {
    return any(greaterThanEqual(at, imageSize(target)));
}
