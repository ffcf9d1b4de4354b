// The sky's picture, in latitude and longitude, averaged over as much of it as a pixel sees.
// Its alpha says how brightly stars shine there.
#include "lib/directions.glsl"

uniform sampler2D backdrop;
// The picture halved again and again, from the top down. Each has a column from its far side
// added on the left and right, so that filtering wraps around.
uniform sampler2D halves;
uniform int half_count;

const float MOST_TAPS = 8.0;

// The width and height of a level, and the row of `halves` that it starts on.
ivec3 level_extent(int level) {
    ivec2 size = textureSize(backdrop, 0);
    // A sum of halvings, each rounded down, is the whole less its count of set bits.
    int above = size.y >> max(level - 1, 0);
    return ivec3(size >> level, size.y - bitCount(size.y) - above + bitCount(above));
}

vec4 backdrop_level(vec2 chart, int level) {
    vec3 extent = vec3(level_extent(level));
    vec2 texel = vec2(chart.x * extent.x, clamp(chart.y * extent.y, 0.5, extent.y - 0.5));
    if (level == 0) return textureLod(backdrop, texel / extent.xy, 0.0);
    return textureLod(halves, (texel + vec2(1.0, extent.z)) / vec2(textureSize(halves, 0)), 0.0);
}

// A row of taps along the pixel's longer side, at the level that is as fine as its shorter one.
vec4 backdrop_towards(vec3 direction, vec3 along, float longer, float shorter) {
    float texel = PI / float(textureSize(backdrop, 0).y);
    float width = max(max(shorter, longer / MOST_TAPS), texel);
    float level = min(log2(width / texel), float(half_count));
    float taps = max(ceil(longer / width - 0.3), 1.0);
    vec4 sum = vec4(0.0);
    for (float tap = 0.5; tap < taps; tap += 1.0) {
        vec2 chart = chart_of(direction + (tap / taps - 0.5) * longer * along);
        vec4 light = backdrop_level(chart, int(level));
        if (fract(level) > 0.0) {
            light = mix(light, backdrop_level(chart, int(level) + 1), fract(level));
        }
        sum += light;
    }
    return sum / taps;
}
