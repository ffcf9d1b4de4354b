// Finds the block under the pointer, shows what a click there would change, and changes it.
#include "voxels/search.glsl"
#include "voxels/sketch.glsl"

layout(std430) buffer Aim { ivec4 aim[]; }; // the brush's first cell, and the kind hit or -1

uniform vec2 pointer;
uniform ivec3 room; // in cells; the last bricks may overhang it
uniform float white; // the light that the tone map will show as about white

#pragma kernel take_aim(1)
void take_aim() {
    Ray ray = camera_ray(pinhole_ray(pointer));
    Hit hit = first_hit(ray, CAMERA_RAY);
    ivec3 cell = block_of(hit);
    if (hit.shape == FLOOR) cell = ivec3(floor(surface_at(ray, hit).place.point)) - ivec3(0, 1, 0);
    if (param_tool == TOOL_ADD) cell += normal_of(hit.cell.w);
    bool can_act = is_block(hit) || (hit.shape == FLOOR && param_tool == TOOL_ADD);
    aim[0] = ivec4(cell - (param_brush - 1) / 2, can_act ? int(hit.shape) : -1);
}

bool is_in_brush(ivec3 cell) {
    ivec3 twice = 2 * (cell - aim[0].xyz) + 1 - param_brush; // the offset from its middle
    ivec3 squares = twice * twice;
    int reach = param_round_brush ? squares.x + squares.y + squares.z
                                  : max(squares.x, max(squares.y, squares.z));
    return reach <= param_brush * param_brush && is_within(cell, ivec3(0), room);
}

uint brushed(uint kind) {
    if (param_tool == TOOL_REMOVE) return 0u;
    return (kind == 0u) == (param_tool == TOOL_ADD) ? uint(param_block) : kind;
}

#pragma kernel apply_brush(8, 4, 2)
void apply_brush() {
    if (is_idle()) return;
    for (int row = 0; row < 16; row++) {
        uint word = imageLoad(cells, texel_at(own_row(row))).x;
        for (int z = 0; z < 4; z++) {
            if (is_in_brush(own_row(row) + ivec3(0, 0, z))) {
                word = bitfieldInsert(word, brushed(word >> (8 * z) & 255u), 8 * z, 8);
            }
        }
        imageStore(cells, texel_at(own_row(row)), uvec4(word));
    }
}

// How much of a pixel an edge of the brush's box covers, where the ray crosses one of its sides.
float edge_at(Ray ray, float along) {
    vec3 point = ray.origin.xyz + along * ray.direction.xyz - vec3(aim[0].xyz);
    vec3 gaps = abs(min(point, float(param_brush) - point));
    float middle = max(min(gaps.x, gaps.y), min(max(gaps.x, gaps.y), gaps.z));
    float pixel = film_window.z * (orthographic_scale > 0.0 ? orthographic_scale : along);
    return clamp(2.0 - middle / max(pixel, 1e-9), 0.0, 1.0);
}

// Outlines the brush, and stains the faces that it would remove, paint or cover.
#pragma kernel mark_brush(8, 8)
void mark_brush() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    Ray ray = camera_ray(pinhole_ray(vec2(pixel) + 0.5));
    vec3 slowness = 1.0 / (ray.direction.xyz + 1e-20), corner = vec3(aim[0].xyz) - ray.origin.xyz;
    vec3 lows = corner * slowness, highs = (corner + float(param_brush)) * slowness;
    float entry = largest(min(lows, highs)), exit = -largest(-max(lows, highs));
    if (aim[0].w < 0 || exit < max(entry, 0.0)) return;

    Hit hit = first_hit(ray, CAMERA_RAY);
    vec3 light = imageLoad(picture, pixel).rgb;
    if (!is_miss(hit)) {
        Surface surface = surface_at(ray, hit);
        float side = param_tool == TOOL_ADD ? 0.5 : -0.5;
        vec3 stain = param_tool == TOOL_REMOVE ? hex(0xFF3020) : materials[param_block].colour.rgb;
        if (is_in_brush(ivec3(floor(surface.place.point + side * surface.face)))) {
            light = mix(min(light, white), white * stain, 0.7);
        }
    }
    float visible = 1.001 * hit.distance;
    float edge = max(entry > 0.0 && entry < visible ? edge_at(ray, entry) : 0.0,
                     exit < visible ? edge_at(ray, exit) : 0.0);
    imageStore(picture, pixel, vec4(mix(light, vec3(white), 0.8 * edge), 1.0));
}
