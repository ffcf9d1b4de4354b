// Steadies the window's picture in flight. Each move clears the film, so what was last shown is
// carried to where it now appears, and counts as some extra samples. It is held near the new ones'
// range, or reflections would smear (Salvi 2016). As the film fills, its part falls to nothing.
#include "hyperbolic/rays.glsl"
#include "tracing/guides.glsl"

// For each shape, then for the sky: from the camera's coordinates to those it had a frame ago.
layout(std430) readonly buffer Motions { mat4 motions[]; };
uniform uint still_motion;

layout(rgba32f) readonly uniform image2D surveyed;
layout(rgba32f) uniform image2D carried; // light, and how many samples it counts for
layout(rgba32f) writeonly uniform image2D steadied;
layout(r32f) writeonly uniform image2D nearness;
uniform sampler2D last_steadied;
uniform sampler2D last_nearness;
uniform float most_carried;

// k / tanh(k distance): 1 / distance close by, and k for the sky.
float nearness_at(ivec2 pixel) {
    float depth = imageLoad(surveyed, clamp(pixel, ivec2(0), imageSize(surveyed) - 1)).x;
    float away = stretched(
        min(depth * length(pinhole_ray(vec2(pixel) + 0.5).direction), 15.0 / max(k, 1e-6))
    );
    return depth > 0.0 ? w_of(vec3(away, 0.0, 0.0)) / away : k;
}

bool is_alike(float a, float b) {
    return abs(a - b) <= 0.04 * max(a, b);
}

// Catmull and Rom's cubic, which does not blur as bilinear filtering would, frame upon frame. It
// works on light rolled off towards white, or a lamp would spread over its neighbours.
vec4 last_shown_at(vec2 at) {
    float white = exp2(-param_exposure);
    ivec2 corner = ivec2(floor(at - 1.5));
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 16; i++) {
        ivec2 texel = corner + ivec2(i % 4, i / 4);
        vec2 x = abs(vec2(texel) + 0.5 - at);
        vec2 weights =
            mix(((2.5 - 0.5 * x) * x - 4.0) * x + 2.0, (1.5 * x - 2.5) * x * x + 1.0,
                lessThan(x, vec2(1.0)));
        vec4 shown =
            texelFetch(last_steadied, clamp(texel, ivec2(0), textureSize(last_steadied, 0) - 1), 0);
        sum += weights.x * weights.y * vec4(shown.rgb / (4.0 * white + shown.rgb), shown.w);
    }
    vec3 rolled = clamp(sum.rgb, 0.0, 0.999);
    return vec4(4.0 * white * rolled / (1.0 - rolled), max(sum.w, 0.0));
}

#pragma kernel carry(16, 16)
void carry() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(carried);
    if (any(greaterThanEqual(pixel, size))) return;
    vec4 now =
        vec4(ray_from_lens(pinhole_ray(vec2(pixel) + 0.5)).direction.xyz, nearness_at(pixel));
    imageStore(nearness, pixel, vec4(now.w));

    vec4 before = motions[uint(min(imageLoad(surveyed, pixel).z, float(still_motion)))] * now;
    vec2 at = (before.xy / -before.z - film_window.xy) / film_window.zw;
    vec4 kept = vec4(0.0);
    if (before.z < 0.0 && all(greaterThan(at, vec2(0.0))) && all(lessThan(at, vec2(size)))) {
        kept = last_shown_at(at);
        float expected = before.w / length(before.xyz);
        bool was_seen = false;
        for (int i = 0; i < 4; i++) {
            ivec2 near = clamp(ivec2(at + 0.5) - ivec2(i % 2, i / 2), ivec2(0), size - 1);
            was_seen = was_seen || is_alike(expected, texelFetch(last_nearness, near, 0).x);
        }
        kept.w = was_seen ? min(kept.w, most_carried) : 0.0;
    }
    imageStore(carried, pixel, kept);
}

#pragma kernel steady(16, 16)
void steady() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(film);
    if (any(greaterThanEqual(pixel, size))) return;
    float count = float(samples.y), shape = imageLoad(surveyed, pixel).z;
    vec3 mean = vec3(0.0), squares = vec3(0.0);
    vec4 alike = vec4(0.0);
    for (int i = 0; i < 9; i++) {
        ivec2 near = clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), size - 1);
        vec3 light = imageLoad(film, near).rgb;
        mean += light / 9.0;
        squares += light * light / 9.0;
        if (imageLoad(surveyed, near).z == shape) alike += vec4(light, 1.0);
    }
    vec3 spread = 1.5 * sqrt(max(squares - mean * mean, 0.0));
    vec4 kept = imageLoad(carried, pixel);

    // With little to go on, as where something has just come into view, neighbours help out.
    float total = count + max(kept.w - 0.25 * count, 0.0);
    bool is_sky = imageLoad(surveyed, pixel).x == 0.0;
    vec3 fresh = mix(
        imageLoad(film, pixel).rgb, alike.rgb / alike.w, is_sky ? 0.0 : max(1.0 - total / 12.0, 0.0)
    );
    vec3 light = mix(clamp(kept.rgb, mean - spread, mean + spread), fresh, count / total);
    imageStore(steadied, pixel, vec4(light, total));
}
