// Shows a path tracer's film, or one of its guides, and marks the plane of focus on it.
#include "lib/colour.glsl"
#include "lib/lens.glsl"

layout(rgba32f) uniform image2D picture;
layout(rgba32f) readonly uniform image2D source;

uniform int showing;
uniform float white; // the light that the tone map will show as about white

const int LIGHT = 0;
const int NORMALS = 1;
const int COST = 2;

#pragma kernel show(16, 16)
void show() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec3 value = imageLoad(source, pixel).rgb;
    if (showing == NORMALS) value = linear_from_srgb(clamp(0.5 + 0.5 * value, 0.0, 1.0));
    if (showing == COST) { // from 1 step to 128, evenly in the logarithm
        value = gradient(
            hex(0x000010), hex(0x5A1A8C), hex(0xF0582A), hex(0xFFF8B0),
            log2(max(value.y, 1.0)) / 7.0
        );
    }
    imageStore(picture, pixel, vec4(value, 1.0));
}

// How far the surface lies behind the plane of focus, in 1 / z, to which its blur is proportional.
float defocus_at(ivec2 pixel) {
    float depth = imageLoad(source, min(pixel, imageSize(source) - 1)).x;
    return vergence(pinhole_ray(vec2(pixel) + 0.5)) - (depth > 0.0 ? 1.0 / depth : 0.0);
}

// Where a pixel's ray meets the plane, in the plane's own axes, as a share of `grid_step`.
uniform float grid_step;

vec2 on_grid(ivec2 pixel) {
    LensRay ray = pinhole_ray(vec2(pixel) + 0.5);
    vec3 across = normalize(vec3(focal_plane.z, 0.0, -focal_plane.x));
    vec3 point = ray.origin + ray.direction / max(vergence(ray), 1e-12);
    return vec2(dot(point, across), dot(point, cross(focal_plane.xyz, across))) / grid_step;
}

// A ruled pane of tinted glass, with a bright line where it cuts the scene.
#pragma kernel mark_focus(16, 16)
void mark_focus() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (vergence(pinhole_ray(vec2(pixel) + 0.5)) <= 0.0) return;
    float here = defocus_at(pixel);
    vec2 before =
        vec2(defocus_at(max(pixel - ivec2(1, 0), 0)), defocus_at(max(pixel - ivec2(0, 1), 0)));
    vec2 after = vec2(defocus_at(pixel + ivec2(1, 0)), defocus_at(pixel + ivec2(0, 1)));
    // The gentler side, so that an outline does not count as a cut.
    float slope = length(min(abs(before - here), abs(after - here)));
    float cut = abs(here) < 1.2 * slope ? 0.9 : 0.0;

    vec2 grid = on_grid(pixel);
    vec2 per_pixel = abs(on_grid(pixel + ivec2(1, 0)) - grid)
                     + abs(on_grid(pixel + ivec2(0, 1)) - grid);
    vec2 lines = clamp(1.0 - abs(grid - round(grid)) / max(per_pixel, 1e-9), 0.0, 1.0);
    lines *= clamp(1.0 - 4.0 * per_pixel, 0.0, 1.0); // too fine to draw, towards the horizon
    float pane = here > 0.0 ? 0.12 + 0.5 * max(lines.x, lines.y) : 0.0;

    vec3 light = min(imageLoad(picture, pixel).rgb, 2.0 * white);
    light = mix(mix(light, white * hex(0x20C8FF), pane), white * hex(0xFF3060), cut);
    imageStore(picture, pixel, vec4(light, 1.0));
}
