// The whole of space in a corner of the window, as the Poincaré ball. All that is in it is drawn
// as beads, which scenes/hyperbolic/inset.py threads.
#include "lib/colour.glsl"

struct Bead {
    vec4 ball; // across, up and towards the viewer, in the unit ball; and the radius
    vec4 colour;
};

layout(std430) readonly buffer Beads { Bead beads[]; };
layout(std430) readonly buffer Markers { Bead markers[]; }; // the camera, in front of everything
layout(rgba32f) uniform image2D picture;

uniform uvec2 bead_counts;
uniform ivec2 inset; // its margin and its width, in pixels
uniform float white;

// `front` is the colour so far, and its height.
void draw_bead(Bead bead, vec2 at, float pixel_width, inout vec4 front) {
    float radius = max(bead.ball.w, 0.6 * pixel_width), off = distance(at, bead.ball.xy);
    if (off > radius + 0.5 * pixel_width) return;
    vec3 normal = vec3(at - bead.ball.xy, sqrt(max(radius * radius - off * off, 0.0))) / radius;
    float height = bead.ball.z + radius * normal.z;
    if (height < front.w) return;
    vec3 lit = bead.colour.rgb * (0.35 + 0.65 * max(dot(normal, vec3(-0.4, 0.5, 0.77)), 0.0));
    float covered = clamp((radius - off) / pixel_width + 0.5, 0.0, 1.0);
    front = vec4(mix(front.rgb, lit, covered), covered > 0.5 ? height : front.w);
}

#pragma kernel draw_inset(16, 16)
void draw_inset() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy) + inset.x;
    float pixel_width = 2.1 / float(inset.y);
    vec2 at = ((vec2(gl_GlobalInvocationID.xy) + 0.5) * pixel_width - 1.05) * vec2(1.0, -1.0);
    float outside = (length(at) - 1.0) / pixel_width;
    if (outside > 1.5) return;

    vec4 front = vec4(hex(0x161B26) * (1.0 + 2.0 * dot(at, at)), -2.0);
    for (uint i = 0u; i < bead_counts.x; i++) draw_bead(beads[i], at, pixel_width, front);
    front.w = -2.0;
    for (uint i = 0u; i < bead_counts.y; i++) draw_bead(markers[i], at, pixel_width, front);
    vec3 light = white * mix(front.rgb, hex(0xB8C4D8), clamp(outside + 1.0, 0.0, 1.0));
    imageStore(
        picture, pixel,
        vec4(mix(light, imageLoad(picture, pixel).rgb, clamp(outside - 0.5, 0.0, 1.0)), 1.0)
    );
}
