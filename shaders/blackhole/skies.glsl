// Paints the built-in skies, and halves any sky for backdrop.glsl.
#include "backdrop.glsl"
#include "lib/colour.glsl"
#include "lib/noise.glsl"

layout(rgba16f) writeonly uniform image2D painted;
uniform int painted_level;
uniform bool is_ruled;
uniform vec3 cloud_offset;

// Three fractal fields, each mostly within ±0.5.
vec3 clouds(vec3 point, int octaves, float roughness) {
    vec3 sum = vec3(0.0), at = point + cloud_offset;
    float strength = 0.5;
    for (int octave = 0; octave < octaves; octave++) {
        sum += strength * vector_noise(at).value;
        at = 2.03 * at * frame_about(vec3(0.48, 0.6, 0.64)); // turned, to hide the lattice
        strength *= roughness;
    }
    return sum;
}

// A galaxy from within: a band of stars, a bulge, lanes of dust, and glowing hydrogen.
vec4 galaxy(vec3 direction) {
    const vec3 pole = normalize(vec3(-0.55, 0.8, 0.08));
    const vec3 centre = normalize(cross(pole, vec3(0.7, 0.5, 0.8)));
    vec3 broad = clouds(3.0 * direction, 4, 0.55);
    vec3 fine = clouds(9.0 * direction + 0.8 * broad, 7, 0.64);
    float latitude = dot(direction, pole) + 0.04 * broad.x;
    float inwards = exp(1.6 * (dot(direction, centre) - 1.0));

    float band = exp(-abs(latitude) / (0.07 + 0.06 * inwards)) * (0.25 + inwards);
    float bulge = exp(-length(direction - centre + 0.6 * latitude * pole) / 0.16);
    float lane = (latitude + 0.07 * broad.y + 0.04 * fine.z) / 0.06;
    float dust = exp(-abs(lane) * 0.8 + 3.5 * fine.x) * 2.2;
    float hydrogen = smoothstep(0.25, 0.9, broad.z + 0.7 * fine.y) * exp(-abs(latitude) / 0.15);

    vec3 tint = mix(vec3(0.22, 0.45, 1.0), vec3(0.9, 0.8, 0.85), inwards * inwards);
    vec3 light = 0.085 * band * exp(fine.y) * tint + 0.2 * bulge * vec3(1.0, 0.78, 0.52);
    vec3 through_dust = exp(-dust * vec3(0.72, 1.0, 1.35));
    light = light * through_dust + 0.06 * hydrogen * vec3(1.0, 0.22, 0.35);
    light += 0.004 * exp(1.5 * broad.z + fine.z) * vec3(0.3, 0.5, 1.0);
    return vec4(light, (1.0 + 3.0 * band) * mix(through_dust.g, 1.0, 0.3));
}

// A colour for each quarter of the sky about the z axis, and a line every 10°.
vec4 graticule(vec2 chart, vec3 direction) {
    vec2 degrees_off = abs(fract(chart * vec2(36.0, 18.0) + 0.5) - 0.5) * 10.0;
    float off = min(degrees_off.x * length(direction.xz), degrees_off.y);
    vec3 upper = direction.x < 0.0 ? hex(0x3f7fbf) : hex(0xbf9f3f);
    vec3 lower = direction.x < 0.0 ? hex(0x4f9f5f) : hex(0xaf4f4f);
    float line = 1.0 - smoothstep(0.05, 0.35, off);
    return vec4(0.5 * mix(direction.y > 0.0 ? upper : lower, vec3(1.0), 0.8 * line), 0.0);
}

#pragma kernel paint_sky(16, 16)
void paint_sky() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, imageSize(painted)))) return;
    vec2 chart = (vec2(texel) + 0.5) / vec2(imageSize(painted));
    vec3 direction = direction_at(chart);
    imageStore(painted, texel, is_ruled ? graticule(chart, direction) : galaxy(direction));
}

#pragma kernel halve_sky(16, 16)
void halve_sky() {
    ivec3 extent = level_extent(painted_level);
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (texel.x >= extent.x + 2 || texel.y >= extent.y) return;
    vec4 sum = vec4(0.0);
    for (int corner = 0; corner < 4; corner++) {
        // A little outside the four texels that it replaces, for a filter close to [1 3 3 1] / 8.
        vec2 offset = 0.125 + 0.75 * vec2(corner & 1, corner >> 1);
        vec2 chart = (vec2(texel.x - 1, texel.y) + offset) / vec2(extent.xy);
        sum += backdrop_level(vec2(fract(chart.x), chart.y), painted_level - 1);
    }
    imageStore(painted, texel + ivec2(0, extent.z), sum / 4.0);
}
