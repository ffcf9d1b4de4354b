// Texture maps. All of a scene's texels lie end to end in one image, since GL 4.3 cannot choose
// among textures. So wrapping and filtering are done here, after sRGB has been decoded.
#include "lib/colour.glsl"

const uint NO_MAP = 0xFFFFFFFFu;
const int WRAP_REPEAT = 0;
const int WRAP_CLAMP = 1;
const int WRAP_MIRROR = 2;

struct Map {
    vec4 to_u; // the weights of both sets of coordinates
    vec4 to_v;
    vec2 offset;
    ivec2 size;
    ivec2 wrapping;
    uint first_texel;
    uint is_smooth;
};

layout(std430) readonly buffer Maps { Map maps[]; };
uniform sampler2D texels;
uniform int texel_row_bits;

vec2 map_coordinates(uint map, vec4 uv) {
    return vec2(dot(maps[map].to_u, uv), dot(maps[map].to_v, uv)) + maps[map].offset;
}

// Brings a coordinate into [0, 1].
float wrapped(float x, int wrapping) {
    if (wrapping == WRAP_REPEAT) return fract(x);
    return wrapping == WRAP_MIRROR ? 1.0 - abs(2.0 * fract(x / 2.0) - 1.0) : clamp(x, 0.0, 1.0);
}

// `at` may be one texel outside.
vec4 texel_of(Map map, ivec2 at, bool is_srgb) {
    ivec2 inside = clamp(at, ivec2(0), map.size - 1);
    inside += ivec2(equal(map.wrapping, ivec2(WRAP_REPEAT))) * (inside - at) * (map.size - 1);
    uint index = map.first_texel + uint(inside.y * map.size.x + inside.x);
    vec4 texel = texelFetch(
        texels, ivec2(index & ((1u << texel_row_bits) - 1u), index >> texel_row_bits), 0
    );
    return is_srgb ? vec4(linear_from_srgb(texel.rgb), texel.a) : texel;
}

// 1 where there is no map.
vec4 look_up(uint index, vec4 uv, bool is_srgb) {
    if (index == NO_MAP) return vec4(1.0);
    Map map = maps[index];
    vec2 at = map_coordinates(index, uv);
    at = vec2(wrapped(at.x, map.wrapping.x), wrapped(at.y, map.wrapping.y)) * vec2(map.size) - 0.5;
    ivec2 corner = ivec2(floor(at));
    vec2 blend = map.is_smooth != 0u ? fract(at) : step(0.5, fract(at));
    return mix(
        mix(texel_of(map, corner, is_srgb), texel_of(map, corner + ivec2(1, 0), is_srgb), blend.x),
        mix(texel_of(map, corner + ivec2(0, 1), is_srgb), texel_of(map, corner + 1, is_srgb),
            blend.x),
        blend.y
    );
}
